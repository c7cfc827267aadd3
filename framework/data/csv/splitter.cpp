#include <dbn/data/csv/splitter.hpp>

#include <algorithm>

#include <dbn/data/csv/spelling.hpp>

namespace dbn::csv {

constexpr std::size_t nowhere = std::string_view::npos;

std::string_view Lines::take() {
  if (line_feed_ < at_.offset) line_feed_ = std::min(text_.find('\n', at_.offset), text_.size());
  std::string_view line = text_.substr(at_.offset, line_feed_ - at_.offset);
  line = line.substr(0, line.find('\r'));
  const Index end = at_.offset + std::ssize(line);
  at_ = {std::min(end + 1 == line_feed_ ? end + 2 : end + 1, std::ssize(text_)), at_.line + 1};
  return line;
}

std::string RawCell::text() const {
  std::string_view kept = quoted && is_escaped(bytes) ? bytes : trim(bytes);
  if (is_escaped(kept)) kept.remove_prefix(1);
  if (!quoted) return std::string(kept);
  std::string text;
  for (std::size_t at = 0; at < kept.size(); at += kept[at] == '"' ? 2 : 1) text += kept[at];
  return text;
}

Index Cells::after_padding(Index at) const {
  while (!ends_line(at) && (text_[at] == ' ' || (text_[at] == '\t' && delimiter_ != '\t'))) ++at;
  return at;
}

RawCell Cells::take() {
  at_ = after_padding(at_);
  if (!ends_line(at_) && text_[at_] == '"') {
    if (const std::optional<RawCell> cell = take_quoted()) return *cell;
  }
  const Index start = at_;
  while (!ends_cell(at_)) ++at_;
  const RawCell cell{text_.substr(start, at_ - start)};
  pass_delimiter();
  return cell;
}

std::optional<RawCell> Cells::take_quoted() {
  std::size_t close = text_.find('"', at_ + 1);
  while (close != nowhere && text_.substr(close + 1).starts_with('"')) {
    close = text_.find('"', close + 2);
  }
  const std::string_view inside = text_.substr(at_ + 1, close - at_ - 1);
  if (close != nowhere) {
    const Index after = static_cast<Index>(close) + 1;
    const Index end = delimiter_ == ' ' ? after : after_padding(after);
    if (take_length(end - at_)) return RawCell{inside, true};
  }
  // `"Hi" she said` is a text that happens to start with a quote.
  unclosed_ = close == nowhere || inside.find_first_of("\r\n") != nowhere;
  return std::nullopt;
}

bool is_empty_line(std::string_view line, char delimiter) {
  return std::ranges::all_of(
      line, [&](char letter) { return letter == delimiter || letter == ' ' || letter == '\t'; });
}

std::optional<Record> Records::take() {
  while (!lines_.done()) {
    const Position start = lines_.position();
    const std::string_view line = lines_.take();
    if (is_empty_line(line, delimiter_)) continue;
    if (line.find('"') != nowhere) {
      Cells cells(text_, start.offset, delimiter_);
      while (!cells.done()) cells.take();
      while (lines_.position().offset < cells.offset()) lines_.take();
    }
    return Record{start.offset, start.line};
  }
  return std::nullopt;
}

}  // namespace dbn::csv
