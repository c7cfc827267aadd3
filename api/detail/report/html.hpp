#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <dbn/base/function_ref.hpp>
#include <dbn/base/index.hpp>

namespace dbn::page {

/// A piece of a page. Every string that becomes one is escaped, so that it stays text in an element
/// or a quoted attribute. Tags come from the patterns of markup() alone, which are constants.
class Html {
 public:
  struct Pattern {
    consteval Pattern(const char* constant) : text(constant) {}
    std::string_view text;
  };

  Html() = default;
  Html(const std::string& text);
  Html(const char* text) : Html(std::string(text)) {}
  /// A coordinate or a share, to two decimals.
  Html(double number);
  Html(std::integral auto number) : source_(std::to_string(number)) {}
  Html(Pattern pattern, std::initializer_list<Html> pieces);

  Html& operator+=(const Html& more) {
    source_ += more.source_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }

  bool empty() const { return source_.empty(); }
  const std::string& source() const { return source_; }

 private:
  std::string source_;
};

/// Puts one piece in place of each "{}".
template <class... Pieces>
Html markup(Html::Pattern pattern, const Pieces&... pieces) {
  return {pattern, {Html(pieces)...}};
}

/// A number for people, to about four digits.
std::string shown(double value);
/// A share as "12.34%".
std::string percent(double share);
/// "12,345".
std::string grouped(Index count);

/// For places where text cannot wrap: at most `letters` letters, the last of them "…" if it is cut.
std::string shortened(const std::string& text, Index letters);

/// A name from the user's data: cut if it is long, and kept from turning the text around it.
Html name_of(const std::string& text);
/// A name on amber ("up") or blue ("down"), of a strength from 0 to 1.
Html chip(const std::string& name, double strength, const char* style);
Html remark(const Html& text);
/// What `show` gives, or else the reason why the library refused it, as a remark.
Html unless_refused(FunctionRef<Html()> show);
/// A titled box. Those in one panels() share a line where there is room.
Html panel(const Html& title, const Html& caption, const Html& body);
Html panels(const Html& boxes);
/// The first row and the first column are headings.
Html table_of(const std::vector<std::vector<Html>>& rows);

}  // namespace dbn::page
