#pragma once

#include <dbn/layers/density/density.hpp>
#include <dbn/model.hpp>

namespace dbn::detail {

/// Whether a stage is a deep or unrestricted Boltzmann machine, and no stack of RBMs.
bool is_machine(const Model& model, Stage stage);

/// One stage of a model as a probability model, and some data as its inputs.
struct ModelledData {
  const Graph& graph;
  Observer& observer;
  std::unique_ptr<const Density> density;
  EncodedRows rows;

  ModelledData(const Model& model, EncodedRows encoded, Stage stage,
               Precision precision = Precision::f32);
  /// The generative stage.
  ModelledData(const Model& model, const Data& data);

  /// Calls `visit` with a few rows at a time, and their inputs.
  using Visit = FunctionRef<void(std::span<const Index>, Values&)>;
  void for_each_chunk(std::span<const Index> some, Visit visit) const;
  void for_each_chunk(Visit visit) const { for_each_chunk(row_range(0, rows.rows()), visit); }

  Clamps clamps(std::span<const Index> some) const;
  /// The rows in which an input's cell is unknown.
  std::vector<Index> partial_rows() const;
  /// Says so, if there are any.
  std::optional<std::string> partial_rows_caveat() const;
};

/// p(class | row), by the layer that has the target as a parent.
Tensor label_probabilities(const Model& model, const Data& data);

}  // namespace dbn::detail
