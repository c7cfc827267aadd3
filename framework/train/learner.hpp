#pragma once

#include <optional>
#include <span>

#include <dbn/base/tensor.hpp>
#include <dbn/compute/optimizer.hpp>
#include <dbn/compute/random.hpp>

namespace dbn {

struct Update {
  Step step;        ///< with a gradient_scale of 1 / the rows that are summed
  RandomKey key;    ///< this update's own
  bool measured;    ///< whether the loss is wanted
  double done = 0;  ///< the share of the run that lies before it
};

struct Validation {
  double loss = 0;    ///< chooses the best epoch
  double shown = 0;   ///< what the user sees
  double weight = 1;  ///< of the rows that these are the means of
};

/// A learning rule, as the epoch loop sees it. All of its state is in what it saves.
class Learner {
 public:
  virtual ~Learner() = default;

  /// One update. Returns the loss, summed over the rows, if it is measured.
  virtual double learn(std::span<const Index> rows, const Update& update) = 0;
  virtual std::optional<Validation> validate() { return std::nullopt; }
  virtual Tensors save(Saving saving) const = 0;
};

}  // namespace dbn
