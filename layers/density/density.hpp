#pragma once

#include <memory>

#include <dbn/graph/net.hpp>
#include <dbn/layers/density/clamp.hpp>
#include <dbn/layers/density/draw.hpp>

namespace dbn {

/// For one vertex each, rows x width.
using Values = std::map<Index, Tensor>;

Values input_values(const Graph& graph, const EncodedRows& data, std::span<const Index> rows);

/// Throws InputError unless some hidden layer reads each input.
void require_modelled(const Graph& graph);

/// Throws InputError for continuous units. Scaling their field moves their mean, and leaves their
/// spread, which is not what a temperature does.
void require_temperable(const Vertex& vertex);

/// A batch of chains whose inputs are partly known.
class Sampler {
 public:
  /// Sees each tile of the inputs after the known values are put back into its state.
  using Tap = FunctionRef<void(Index input, const Drawn& drawn)>;

  virtual ~Sampler() = default;

  /// Whether the chains follow the model's own conditional distribution in the long run.
  virtual bool exact() const { return true; }
  /// Until the next call, the chains run `share` of the way from independent units to the model.
  virtual void anneal(float share) = 0;
  /// Until the next call, all biases and couplings are multiplied by `beta`.
  virtual void temper(float beta) = 0;
  virtual void step(RandomKey key) = 0;
  virtual void step(RandomKey key, Tap tap) = 0;
};

/// A trained net as a probability model of its inputs. The target counts as unknown.
class Density {
 public:
  virtual ~Density() = default;

  /// Adds the hidden vertices' means to the inputs in `values`.
  virtual void infer(Values& values) const = 0;
  /// The inputs' means, given what infer() found.
  virtual Values reconstruct(const Values& inferred) const = 0;
  /// p(class | row), if the target is among the inputs.
  virtual Tensor label_probabilities(Values inputs) const = 0;
  /// `clamps` has an entry for each input, and the chains start from its values. `purpose` is for
  /// errors.
  virtual std::unique_ptr<Sampler> sampler(Clamps clamps, bool columns_known,
                                           std::string_view purpose) const = 0;
};

}  // namespace dbn
