#include <dbn/layers/rbm/independent.hpp>

#include <numeric>

#include <dbn/layers/rbm/energy.hpp>
#include <dbn/layers/rbm/moments.hpp>

namespace dbn {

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

}  // namespace dbn
