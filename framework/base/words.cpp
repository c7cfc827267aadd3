#include <dbn/base/words.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include <dbn/base/letters.hpp>

namespace dbn {
namespace {

constexpr std::size_t longest_quote = 60;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (to_lower(letter) == to_lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view text) { return "'" + printable(text) + "'"; }

std::string printable(std::string_view text) {
  std::size_t kept = std::min(text.size(), longest_quote);
  while (kept > 0 && kept < text.size() && (text[kept] & 0xC0) == 0x80) --kept;  // whole letters
  std::string shown;
  for (const unsigned char letter : text.substr(0, kept)) {
    shown += letter < 0x20 || letter == 0x7F ? fmt::format("\\x{:02x}", letter)
                                             : std::string(1, static_cast<char>(letter));
  }
  return kept < text.size() ? shown + "..." : shown;
}

std::string list_of(std::span<const std::string> names, Index most) {
  const Index shown = std::min(std::ssize(names), most);
  const Index hidden = std::ssize(names) - shown;
  std::string text;
  for (Index i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == shown && hidden == 0 ? " and " : ", ";
    text += names[i];
  }
  return hidden > 0 ? fmt::format("{} and {} more", text, hidden) : text;
}

std::string list_quoted(std::span<const std::string> names, Index most) {
  std::vector<std::string> quoted(names.size());
  for (Index i = 0; i < std::min(most, std::ssize(names)); ++i) quoted[i] = quote(names[i]);
  return list_of(quoted, most);
}

std::string count_of(Index count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string suggest(std::string_view typed, std::span<const std::string> known) {
  typed = typed.substr(0, longest_quote);
  const std::string* nearest = nullptr;
  std::size_t least = typed.size() / 3 + 2;
  for (const std::string& name : known) {
    // learning_rate is far from rate by its letters, yet holds it whole.
    const bool held = name.size() > 3 && typed.find(name) != std::string_view::npos;
    const std::size_t distance =
        held ? 1 : edit_distance(typed, std::string_view(name).substr(0, longest_quote));
    if (distance < std::min(least, name.size())) {
      least = distance;
      nearest = &name;
    }
  }
  if (nearest != nullptr) return fmt::format("did you mean {}?", quote(*nearest));
  return known.empty() ? "there are none" : "expected one of " + list_quoted(known, 20);
}

}  // namespace dbn
