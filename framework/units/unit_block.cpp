#include <dbn/units/unit_block.hpp>

#include <algorithm>
#include <utility>

#include <dbn/compute/tile_math.hpp>
#include <dbn/units/tile_random.hpp>

namespace dbn {
namespace {

// A block's values lie in planes of one padded row each: the bias, then each own parameter.
Index plane_count(const Units& units) { return 1 + units.type.table.parameter_count; }
Index plane_stride(const Units& units) { return round_up(units.width, line_floats); }
Tile whole_row(const Units& units) { return {nullptr, 1, units.width, plane_stride(units)}; }

std::string plane_name(const Units& units, Index plane) {
  return plane == 0 ? "bias" : units.type.table.parameters[plane - 1];
}

void save_planes(const Units& units, const Buffer& planes, const std::string& prefix,
                 const char* suffix, Tensors& tensors) {
  for (Index plane = 0; plane < plane_count(units); ++plane) {
    Tensor& tensor = tensors[prefix + plane_name(units, plane) + suffix] = Tensor(1, units.width);
    std::copy_n(&planes[plane * plane_stride(units)], units.width, tensor.values.begin());
  }
}

// The first argument of each call into a plugin.
class PluginCall {
 public:
  PluginCall(const Units& units, const Buffer& planes, const Tile& tile, Counts counts = {})
      : scratch_(tile),
        tile_{.size = sizeof(dbn_tile),
              .rows = tile.rows,
              .columns = tile.columns,
              .stride = tile.stride,
              .parameters = plane_count(units) == 1
                                ? nullptr
                                : &planes[plane_stride(units) + tile.first_column],
              .parameter_stride = plane_stride(units),
              .options = units.type.options.data(),
              .groups = units.groups.data(),
              .group_count = std::max<Index>(std::ssize(units.groups) - 1, 0),
              .counts = counts.empty() ? nullptr : &counts[tile.first_row],
              .scratch = scratch_.data} {}

  operator const dbn_tile*() const { return &tile_; }

 private:
  ScratchTile scratch_;
  dbn_tile tile_;
};

}  // namespace

void Units::start(std::span<const float> means, std::span<const float> variances,
                  const std::string& prefix, Tensors& tensors) const {
  const Index stride = plane_stride(*this);
  Buffer moments(2 * stride), planes(plane_count(*this) * stride);
  std::ranges::copy(means, moments.begin());
  std::ranges::copy(variances, moments.begin() + stride);
  float total = 0;
  for (const float mean : means) total += mean;
  const PluginCall call(*this, planes, whole_row(*this),
                        type.counts() ? Counts(&total, 1) : Counts());
  type.table.start(call, moments.data(), &moments[stride], planes.data(), planes.data() + stride);
  save_planes(*this, planes, prefix, "", tensors);
}

UnitBlock::UnitBlock(Units units, const Tensors& tensors, std::string prefix, const Use& use)
    : units_(std::move(units)),
      prefix_(std::move(prefix)),
      stride_(plane_stride(units_)),
      arrays_(1 + use.moments()) {
  for (Index array = 0; array < std::ssize(arrays_); ++array) {
    for (Index plane = 0; plane < plane_count(units_); ++plane) {
      const std::string name = prefix_ + plane_name(units_, plane) + trainable_suffixes.at(array);
      if (array == 0 || tensors.contains(name)) {
        const std::vector<float>& values = tensor_of_shape(tensors, name, 1, units_.width).values;
        arrays_[array].insert(arrays_[array].end(), values.begin(), values.end());
      }
      arrays_[array].resize((plane + 1) * stride_);
    }
  }
}

void UnitBlock::mean(const Tile& field, const Tile& mean, Counts counts) const {
  units_.type.table.mean(PluginCall(units_, arrays_[0], field, counts), field.data, mean.data);
}

void UnitBlock::sample(const Tile& field, const Tile& mean, RandomKey key, const Tile& state,
                       Counts counts) const {
  const TileRandom random(key, field);
  units_.type.table.sample(PluginCall(units_, arrays_[0], field, counts), field.data, mean.data,
                           &random, state.data);
}

void UnitBlock::add_energy(const Tile& state, double* totals, Counts counts) const {
  units_.type.table.energy(PluginCall(units_, arrays_[0], state, counts), state.data, totals);
}

void UnitBlock::add_log_normaliser(const Tile& field, double* totals, Counts counts) const {
  units_.type.table.log_normaliser(PluginCall(units_, arrays_[0], field, counts), field.data,
                                   totals);
}

void UnitBlock::clear_gradient(Index rows) {
  rows_per_gradient_ = tiling(rows).tile_rows;
  gradients_.assign(tiling(rows).row_blocks() * floats(), 0);
}

void UnitBlock::add_bias_gradient(const Tile& values, float scale, Counts row_scales) {
  add_column_sums(values, scale, gradient_of(values), row_scales);
}

void UnitBlock::add_energy_gradient(const Tile& state, float scale, Counts counts) {
  if (!has_parameters()) return;
  units_.type.table.energy_gradient(PluginCall(units_, arrays_[0], state, counts), state.data,
                                    scale, gradient_of(state) + stride_ + state.first_column);
}

void UnitBlock::mean_backward(const float* field, const Tile& mean, const Tile& gradient) {
  float* own = has_parameters() ? gradient_of(mean) + stride_ + mean.first_column : nullptr;
  units_.type.table.mean_backward(PluginCall(units_, arrays_[0], mean), field, mean.data,
                                  gradient.data, own);
}

void UnitBlock::learn(Step step) {
  const ScratchTile total({nullptr, 1, floats(), floats()});
  std::fill_n(total.data, floats(), 0.0F);
  add_column_sums({gradients_.data(), std::ssize(gradients_) / floats(), floats(), floats()}, 1,
                  total.data);
  Trainable arrays{};
  for (Index i = 0; i < std::ssize(arrays_); ++i) arrays.at(i) = arrays_[i].data();
  step.decay = step.l1_decay = 0;
  step.exchange.before_update({total.data, arrays_[0].size()});
  apply_step(step, total.data, floats(), arrays);
  step.exchange.after_update(arrays_[0]);
  if (units_.type.table.constrain != nullptr) {
    units_.type.table.constrain(PluginCall(units_, arrays_[0], whole_row(units_)),
                                arrays[0] + stride_);
  }
}

void UnitBlock::save(Tensors& tensors, Saving saving) const {
  const Index count = saving == Saving::checkpoint ? std::ssize(arrays_) : 1;
  for (Index array = 0; array < count; ++array) {
    save_planes(units_, arrays_[array], prefix_, trainable_suffixes.at(array), tensors);
  }
}

}  // namespace dbn
