#include <dbn/units/unit_probe.hpp>

#include <algorithm>
#include <deque>
#include <utility>

#include <dbn/base/error.hpp>
#include <dbn/compute/buffer.hpp>
#include <dbn/units/tile_random.hpp>

namespace dbn {
namespace {

/// The arrays of one call. A line of guard values follows each padded row.
class Call {
 public:
  Call(const UnitProbe& probe, Index rows)
      : probe_(probe), padded_(round_up(probe.columns(), line_floats)) {
    for (Index r = 0; r < rows; ++r) counts_.push_back(probe.count(r));
    const UnitType& type = probe.type;
    tile_ = {.size = sizeof(dbn_tile),
             .rows = rows,
             .columns = probe.columns(),
             .stride = stride(),
             .parameters = array(probe.parameters),
             .parameter_stride = stride(),
             .options = type.options.data(),
             .groups = type.grouped() ? probe.groups.data() : nullptr,
             .group_count = type.grouped() ? probe.group_count() : 0,
             .counts = type.counts() ? counts_.data() : nullptr,
             .scratch = blank(rows)};
  }

  const dbn_tile* tile() const { return &tile_; }
  Index stride() const { return padded_ + line_floats; }

  float* blank(Index rows) {
    float* values = arrays_.emplace_back(rows * stride(), guard).data();
    for (Index r = 0; r < rows; ++r) std::fill_n(values + r * stride(), padded_, probe_.padding);
    return values;
  }

  float* array(const Tensor& tensor) {
    float* values = blank(tensor.rows);
    for (Index r = 0; r < tensor.rows; ++r) std::ranges::copy(tensor.row(r), values + r * stride());
    return values;
  }

  /// Sums start from 1, so that a plugin which overwrites them is found out.
  float* parameter_sums() { return array(Tensor(probe_.parameters.rows, probe_.columns(), 1)); }

  Tensor read_parameter_sums(const float* sums) const {
    Tensor added = read(sums, probe_.parameters.rows);
    for (float& value : added.values) value -= 1;
    return added;
  }

  Tensor read(const float* values, Index rows) const {
    check_guards();
    Tensor tensor(rows, probe_.columns());
    for (Index r = 0; r < rows; ++r) {
      std::copy_n(values + r * stride(), tensor.columns, tensor.row(r).begin());
    }
    return tensor;
  }

  std::vector<double> row_sums(decltype(dbn_unit::energy) function, const Tensor& input) {
    std::vector<double> totals(input.rows, 1);
    function(tile(), array(input), totals.data());
    check_guards();
    for (double& total : totals) total -= 1;
    return totals;
  }

 private:
  static constexpr float guard = -12345.678F;

  void check_guards() const {
    for (const Buffer& values : arrays_) {
      for (Index at = padded_; at < std::ssize(values); at += stride()) {
        if (std::count(&values[at], &values[at] + line_floats, guard) == line_floats) continue;
        throw Error("it wrote past the padding of a row");
      }
    }
  }

  const UnitProbe& probe_;
  Index padded_;
  std::vector<float> counts_;
  std::deque<Buffer> arrays_;
  dbn_tile tile_{};
};

}  // namespace

Tensor block_of(const Tensor& whole, Index row, Index first, Index last) {
  Tensor block(whole.rows - row, last - first);
  for (Index r = 0; r < block.rows; ++r) {
    std::copy_n(whole.row(row + r).begin() + first, block.columns, block.row(r).begin());
  }
  return block;
}

Tensor repeated(const Tensor& row, Index rows) {
  Tensor copies(rows, row.columns);
  for (Index r = 0; r < rows; ++r) std::ranges::copy(row.values, copies.row(r).begin());
  return copies;
}

UnitProbe::UnitProbe(UnitType unit, const std::vector<Index>& widths) : type(std::move(unit)) {
  for (const Index width : widths) groups.push_back(groups.back() + width);
  parameters = constrained(Tensor(type.table.parameter_count, columns()));
}

UnitProbe UnitProbe::part(Index row, Index first, Index last) const {
  UnitProbe part = *this;
  part.groups.assign(groups.begin() + first, groups.begin() + last + 1);
  for (Index& edge : part.groups) edge -= groups[first];
  part.parameters = block_of(parameters, 0, groups[first], groups[last]);
  part.first_row += row;
  part.first_column += groups[first];
  return part;
}

UnitProbe::Pair UnitProbe::start(const Tensor& mean, const Tensor& variance) const {
  Call call(*this, 1);
  float* bias = call.blank(1);
  float* started = call.array(parameters);
  type.table.start(call.tile(), call.array(mean), call.array(variance), bias, started);
  return {call.read(bias, 1), call.read(started, parameters.rows)};
}

Tensor UnitProbe::mean(const Tensor& field) const {
  Call call(*this, field.rows);
  float* out = call.blank(field.rows);
  type.table.mean(call.tile(), call.array(field), out);
  return call.read(out, field.rows);
}

Tensor UnitProbe::mean_in_place(const Tensor& field) const {
  Call call(*this, field.rows);
  float* values = call.array(field);
  type.table.mean(call.tile(), values, values);
  return call.read(values, field.rows);
}

Tensor UnitProbe::sample(const Tensor& field) const {
  Call call(*this, field.rows);
  float* state = call.blank(field.rows);
  const TileRandom random(RandomKey(1),
                          {state, field.rows, columns(), call.stride(), first_row, first_column});
  type.table.sample(call.tile(), call.array(field), call.array(mean(field)), &random, state);
  return call.read(state, field.rows);
}

UnitProbe::Pair UnitProbe::mean_backward(const Tensor& field, const Tensor& gradient) const {
  Call call(*this, field.rows);
  float* values = call.array(gradient);
  float* sums = call.parameter_sums();
  // A unit that reads the field without asking for it gets arbitrary values here, not a crash.
  const float* x = type.has(DBN_BACKWARD_NEEDS_FIELD) ? call.array(field) : call.blank(field.rows);
  type.table.mean_backward(call.tile(), x, call.array(mean(field)), values, sums);
  return {call.read(values, field.rows), call.read_parameter_sums(sums)};
}

std::vector<double> UnitProbe::energy(const Tensor& state) const {
  return Call(*this, state.rows).row_sums(type.table.energy, state);
}

std::vector<double> UnitProbe::log_normaliser(const Tensor& field) const {
  return Call(*this, field.rows).row_sums(type.table.log_normaliser, field);
}

Tensor UnitProbe::energy_gradient(const Tensor& state, float scale) const {
  Call call(*this, state.rows);
  float* sums = call.parameter_sums();
  type.table.energy_gradient(call.tile(), call.array(state), scale, sums);
  return call.read_parameter_sums(sums);
}

Tensor UnitProbe::constrained(const Tensor& values) const {
  if (type.table.constrain == nullptr) return values;
  UnitProbe holder = *this;
  holder.parameters = values;
  Call call(holder, 1);
  float* result = call.array(values);
  type.table.constrain(call.tile(), result);
  return call.read(result, values.rows);
}

}  // namespace dbn
