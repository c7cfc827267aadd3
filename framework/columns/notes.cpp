#include <dbn/columns/notes.hpp>

#include <fmt/format.h>

#include <dbn/base/words.hpp>

namespace dbn::columns {
namespace {

std::string describe_scaling(const InputBlock& block, const BlockCoding& coding) {
  using Method = BlockCoding::Method;
  const bool bounded = block.domain.kind == Domain::Kind::bounded;
  const std::string range =
      bounded ? fmt::format("{} to {}", block.domain.lowest, block.domain.highest) : "0 to 1";
  switch (coding.method) {
    case Method::none:
      return "as they are";
    case Method::standard:
      return "standardised";
    case Method::range:
      return "each scaled to " + range;
    case Method::magnitude:
      return block.sparse ? "each divided by its largest magnitude" : "scaled without centring";
    case Method::shared:
      break;
  }
  if (block.domain.kind == Domain::Kind::real && !block.sparse) return "standardised together";
  for (const ColumnCoding& column : coding.columns) {
    if (!column.category && column.number != NumberCoding{}) {
      return fmt::format("scaled together from 0 to {} onto {}", column.number.scale, range);
    }
  }
  return "in 0 to 1 as they are";
}

}  // namespace

std::string describe_block(const InputCoding& inputs, Index block, Index most_names) {
  const BlockCoding& coding = inputs.codings.at(block);
  const std::string scaling = describe_scaling(inputs.blocks[block], coding);
  if (inputs.blocks[block].sparse) {
    return fmt::format("{}, {}", count_of(coding.sources.size(), "sparse column"), scaling);
  }
  const std::vector<std::string> names = inputs.heading.names_of(coding.sources.expand());
  std::vector<std::string> squashed, pooled;
  Index flags = 0;
  Index one_hot = 0;
  for (std::size_t c = 0; c < names.size(); ++c) {
    const ColumnCoding& column = coding.columns[c];
    if (column.number.squashed) squashed.push_back(names[c]);
    if (!column.category) continue;
    ++(column.category->flag ? flags : one_hot);
    if (column.category->pooled) pooled.push_back(names[c]);
  }
  const Index count = std::ssize(names);
  // Hundreds of pixels called x1, x2... tell nothing.
  const Index shown = inputs.heading.names.empty() && count > most_names ? 4 : most_names;
  std::string text = fmt::format("{} ({}), ", count_of(count, "column"), list_quoted(names, shown));
  if (one_hot == count) {
    text += "one-hot over " + count_of(inputs.blocks[block].width, "level");
  } else if (flags == count) {
    text += fmt::format("two-valued, as {} and {}", coding.off, coding.on);
  } else {
    text += scaling;
    if (one_hot > 0) text += fmt::format("; {} of them one-hot", one_hot);
  }
  if (!squashed.empty()) text += "; long tails squashed in " + list_quoted(squashed, most_names);
  if (!pooled.empty()) text += "; rare levels pooled in " + list_quoted(pooled, most_names);
  return text;
}

void report_left_out(std::span<const Candidate> columns, Observer& observer) {
  std::vector<std::string> ids, dates, free_texts, constants, unparsed;
  std::string example;
  for (const Candidate& column : columns) {
    const Tally& texts = column.survey.tally;
    if (column.kind == Kind::unparsed || (column.kind == Kind::number && texts.total > 0)) {
      if (unparsed.empty()) example = texts.levels[0].text;
      unparsed.push_back(column.name);
    } else if (column.is_input()) {
      constants.push_back(column.name);
    } else if (column.kind == Kind::date) {
      dates.push_back(column.name);
    } else {
      (column.kind == Kind::free_text ? free_texts : ids).push_back(column.name);
    }
  }
  const auto note = [&](const char* reason, const std::vector<std::string>& names,
                        const char* remedy) {
    if (names.empty()) return;
    observer.note(fmt::format("left out as {}: {}{}", reason, list_quoted(names), remedy));
  };
  note("IDs", ids, " (data.numeric or data.categorical keeps a column)");
  note("dates or times", dates, " (data.numeric or data.categorical keeps a column)");
  note("free text", free_texts, " (data.categorical keeps a column)");
  note("constant or empty", constants, "");
  if (!unparsed.empty()) {
    observer.warn(fmt::format(
        "left out {}: cells such as {} are not plain numbers; rewrite them, or list the column in "
        "data.categorical or data.ignore",
        list_quoted(unparsed), quote(example)));
  }
}

std::string constant_text(const Candidate& column) {
  const ColumnSurvey& survey = column.survey;
  if (survey.numbers.count > 0) return fmt::format("{}", survey.numbers.lowest);
  return survey.tally.total > 0 ? survey.tally.levels[0].text : "";
}

}  // namespace dbn::columns
