#include <dbn/detail/input_weights.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/columns/coding.hpp>
#include <dbn/layers/rbm/rbm.hpp>

namespace dbn::detail {

InputWeights::InputWeights(const Model& model, const Vertex& layer, std::span<const Index> inputs,
                           const std::vector<std::string>& given) {
  const Tensors& tensors = model.tensors(Stage::pretrained);
  const Schema& schema = model.graph().schema();
  Index named = 0;
  for (const Index parent : inputs) {
    const Vertex& input = model.graph()[parent];
    if (!input.block || input.is_target()) continue;
    std::vector<std::string> columns = schema.column_names(*input.block);
    if (!given.empty() && named + columns.size() > given.size()) {
      throw InputError(count_of(std::ssize(given), "name") + " are too few for " +
                       count_of(named + std::ssize(columns), "column"));
    }
    if (!given.empty()) std::copy_n(given.begin() + named, columns.size(), columns.begin());
    named += std::ssize(columns);

    const Index width = input.units.width;
    if (input.units.type.counts()) {
      add_counts(tensor_of_shape(tensors, Rbm::visible_prefix(layer, input) + "bias", 1, width));
    }
    add_columns(schema, *input.block, columns);
    const Tensor& matrix =
        tensor_of_shape(tensors, layer.weights_from(input), width, layer.units.width);
    for (Index r = 0; r < width; ++r) weights_.push_back(matrix.row(r));
  }
}

void InputWeights::add_columns(const Schema& schema, Index block,
                               const std::vector<std::string>& columns) {
  const columns::BlockCoding& coding = schema.input_coding().codings[block];
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const auto* category = coding.columns.empty() ? nullptr : coding.columns[c].category.get();
    if (category == nullptr || category->flag) {
      const bool spelled = category != nullptr && !category->levels.all().back().value;
      names_.push_back(columns[c] + (spelled ? "=" + category->levels.all().back().text : ""));
      continue;
    }
    Group& group = groups_.emplace_back(Group{std::ssize(names_)});
    for (Index input = coding.starts[c]; input < coding.starts[c + 1]; ++input) {
      group.shares.push_back((coding.means[input] - coding.off) / (coding.on - coding.off));
    }
    for (const columns::Level& level : category->levels.all()) {
      names_.push_back(columns[c] + "=" + level.text);
    }
    if (category->pooled) names_.push_back(columns[c] + "=(other)");
  }
}

// The softmax of the visible bias is near each word's share of all words.
void InputWeights::add_counts(const Tensor& bias) {
  std::vector<float> shares = bias.values;
  const float top = std::ranges::max(shares);
  double total = 0;
  for (float& share : shares) total += share = std::exp(share - top);
  for (float& share : shares) share /= total;
  groups_.push_back({std::ssize(names_), std::move(shares), true});
}

std::vector<float> InputWeights::pulls(Index unit) const {
  constexpr double commonness = 0.15;  // at 0 rare words lead, and at 0.5 those of every text
  std::vector<float> found;
  for (const std::span<const float> row : weights_) found.push_back(row[unit]);
  for (const auto& [first, shares, counts] : groups_) {
    const std::span<float> own = std::span(found).subspan(first, shares.size());
    const double mean = std::inner_product(own.begin(), own.end(), shares.begin(), 0.0);
    for (std::size_t i = 0; i < own.size(); ++i) {
      own[i] = (own[i] - mean) * (counts ? std::pow(shares[i] * shares.size(), commonness) : 1);
    }
  }
  return found;
}

}  // namespace dbn::detail
