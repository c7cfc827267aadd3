#include <dbn/layers/density/independent.hpp>

#include <numeric>

#include <dbn/layers/density/energy_terms.hpp>
#include <dbn/layers/density/moments.hpp>

namespace dbn {
namespace {

Tile single_row(Buffer& values, const UnitBlock& units) {
  values.resize(round_up(units.units().width, line_floats));
  return {values.data(), 1, units.units().width, std::ssize(values)};
}

Counts single_count(const UnitBlock& units) {
  static constexpr float one = 1;
  return units.units().type.counts() ? Counts(&one, 1) : Counts();
}

}  // namespace

double independent_log_likelihood(const Vertex& input, const EncodedRows& data,
                                  std::span<const Index> rows) {
  const Index width = input.units.width;
  Moments moments(width);
  for_each_chunk(data.rows(), width, [&](std::span<const Index> chunk) {
    moments.add(input_values(input, data, chunk));
  });
  Tensors fitted;
  input.units.start(moments.means(), moments.variances(), "", fitted);
  const UnitBlock units(input.units, fitted, "", {});

  double sum = 0;
  for_each_chunk(std::ssize(rows), width, [&](std::span<const Index> chunk) {
    Signal signal;
    const Tensor values = input_values(input, data, rows.subspan(chunk.front(), chunk.size()));
    signal.hold(values, input.units);
    std::vector<double> energies(chunk.size());
    add_own_terms(units, values, signal.counts, {}, energies);
    Buffer bias(units.bias(), units.bias() + round_up(width, line_floats));
    for (Index r = 0; r < values.rows; ++r) {
      units.add_log_normaliser({bias.data(), 1, width, std::ssize(bias)}, &energies[r],
                               signal.counts.empty() ? Counts() : Counts(&signal.counts[r], 1));
    }
    sum -= std::accumulate(energies.begin(), energies.end(), 0.0);
  });
  return sum / rows.size();
}

// A unit without own parameters knows the bias for a mean; one more row at its zero-field mean
// keeps that finite. Others, such as Gaussians, get their mean field.
Buffer independent_bias(const UnitBlock& units, const Tensor& typical,
                        FunctionRef<void(TileFunction)> fields) {
  Buffer bias;
  const Tile row = single_row(bias, units);
  Moments moments(row.columns);
  if (units.has_parameters()) {
    Tensor felt(typical.rows, typical.columns);
    fields([&](const Tile& tile) { write_block(tile, felt); });
    moments.add(felt);
    std::ranges::copy(moments.means(), bias.begin());
    return bias;
  }
  units.mean(row, row, single_count(units));
  moments.add(row);
  moments.add(typical);
  Tensors fitted;
  units.units().start(moments.means(), moments.variances(), "", fitted);
  std::ranges::copy(fitted.at("bias").values, bias.begin());
  return bias;
}

double independent_log_z(const UnitBlock& units, Buffer bias) {
  double log_z = 0;
  units.add_log_normaliser(single_row(bias, units), &log_z, single_count(units));
  return log_z;
}

}  // namespace dbn
