#include <dbn/detail/report/html.hpp>

#include <fmt/format.h>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn::page {

Html::Html(const std::string& text) {
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      source_ += letter;
    } else {
      source_ += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
}

Html::Html(double number) : source_(fmt::format("{}", std::round(100 * number) / 100)) {}

Html::Html(Pattern pattern, std::initializer_list<Html> pieces) {
  std::string_view rest = pattern.text;
  for (const Html& piece : pieces) {
    const std::size_t gap = rest.find("{}");
    source_.append(rest.substr(0, gap)).append(piece.source_);
    rest = rest.substr(gap).substr(2);
  }
  source_ += rest;
}

std::string shown(double value) {
  if (std::isnan(value)) return "–";
  const double size = std::abs(value);
  const std::string digits =
      size >= 1000 && size < 1e7 ? grouped(std::llround(size)) : fmt::format("{:.4g}", size);
  return value < 0 ? "−" + digits : digits;
}

std::string percent(double share) { return fmt::format("{:.2f}%", 100 * share); }

std::string grouped(Index count) {
  const std::string counted = count_of(count, "");
  return counted.substr(0, counted.find(' '));
}

std::string shortened(const std::string& text, Index letters) {
  const std::string whole = printable(text);
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if ((whole[at] & 0xC0) != 0x80) starts.push_back(at);
  }
  return std::ssize(starts) <= letters ? whole : whole.substr(0, starts[letters - 1]) + "…";
}

Html name_of(const std::string& text) { return markup("<bdi>{}</bdi>", printable(text)); }

Html chip(const std::string& name, double strength, const char* style) {
  return markup("<span class='{}' style='--v:{}'>{}</span>", style, 0.06 + 0.4 * strength,
                name_of(name));
}

Html remark(const Html& text) { return markup("<p class='remark'>{}</p>\n", text); }

Html unless_refused(FunctionRef<Html()> show) {
  try {
    return show();
  } catch (const Error& refusal) {
    return remark(fmt::format("Not shown: {}.", refusal.what()));
  }
}

Html panel(const Html& title, const Html& caption, const Html& body) {
  return markup("<figure><figcaption><h3>{}</h3>{}</figcaption>{}</figure>\n", title, caption,
                body);
}

Html panels(const Html& boxes) {
  return boxes.empty() ? Html() : markup("<div class='panels'>{}</div>\n", boxes);
}

Html table_of(const std::vector<std::vector<Html>>& rows) {
  Html lines;
  for (const std::vector<Html>& row : rows) {
    Html cells;
    for (const Html& cell : row) {
      const bool heading = lines.empty() || cells.empty();
      cells += heading ? markup("<th>{}</th>", cell) : markup("<td>{}</td>", cell);
    }
    lines += markup("<tr>{}</tr>\n", cells);
  }
  return markup("<div class='scroll'><table class='rows'>{}</table></div>", lines);
}

}  // namespace dbn::page
