#pragma once

#include <string>

// ASCII letters and digits. Unlike <cctype>, these do not follow the host program's locale.
namespace dbn {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
constexpr bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
constexpr bool is_letter(char letter) { return is_upper(letter) || is_lower(letter); }

constexpr char to_lower(char letter) {
  return is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string lower_case(std::string text) {
  for (char& letter : text) letter = to_lower(letter);
  return text;
}

}  // namespace dbn
