#include <fmt/format.h>

#include <algorithm>

#include <dbn/base/error.hpp>
#include <dbn/columns/coding.hpp>
#include <dbn/columns/encoded_rows.hpp>

namespace dbn {
namespace columns {
namespace {

std::vector<double> decode_numbers(const BlockCoding& block, const NumberCoding& number,
                                   const Tensor& encoded, Index input) {
  std::vector<double> values(encoded.rows);
  for (Index row = 0; row < encoded.rows; ++row) {
    values[row] = number.decode(block.clamp(encoded(row, input)));
  }
  return values;
}

/// The pooled input has no spelling, so the answer is always a listed level.
const Level& likeliest(const BlockCoding& block, const CategoryCoding& category,
                       std::span<const float> inputs) {
  const Levels& levels = category.levels;
  if (category.flag) return levels[inputs[0] > (block.off + block.on) / 2 ? levels.size() - 1 : 0];
  return levels[std::ranges::max_element(inputs.first(levels.size())) - inputs.begin()];
}

DecodedColumn decode_levels(const BlockCoding& block, const CategoryCoding& category,
                            const Tensor& encoded, Index input) {
  // A code such as 007 would lose its spelling as a number.
  const bool as_numbers = std::ranges::all_of(category.levels.all(), [](const Level& level) {
    return level.value && level.text == fmt::format("{}", *level.value);
  });
  std::vector<double> values;
  std::vector<std::string> texts;
  for (Index row = 0; row < encoded.rows; ++row) {
    const Level& level = likeliest(block, category, encoded.row(row).subspan(input));
    if (as_numbers) {
      values.push_back(*level.value);
    } else {
      texts.push_back(level.text);
    }
  }
  return as_numbers ? DecodedColumn(std::move(values)) : DecodedColumn(std::move(texts));
}

}  // namespace
}  // namespace columns

std::vector<DecodedColumn> decode(const Schema& schema, Index block, const Tensor& encoded) {
  const InputBlock& shape = schema.blocks().at(block);
  if (encoded.columns != shape.width) {
    throw InputError(fmt::format("input {} has {} values a row, but got {}", shape.name,
                                 shape.width, encoded.columns));
  }
  const columns::BlockCoding& coding = schema.input_coding().codings[block];
  std::vector<DecodedColumn> decoded;
  for (Index c = 0; c < coding.sources.size(); ++c) {
    if (shape.sparse) {
      const columns::NumberCoding number{.scale = coding.scales.empty() ? 1 : coding.scales[c]};
      decoded.emplace_back(columns::decode_numbers(coding, number, encoded, c));
    } else if (const auto& [number, category] = coding.columns[c]; category) {
      decoded.push_back(columns::decode_levels(coding, *category, encoded, coding.starts[c]));
    } else {
      decoded.emplace_back(columns::decode_numbers(coding, number, encoded, coding.starts[c]));
    }
  }
  return decoded;
}

}  // namespace dbn
