#pragma once

#include <fmt/format.h>

#include <dbn/dbn.hpp>

#include "support/tensors.hpp"

namespace dbn::test {

inline Data data_of(Tensor inputs) { return {Table(std::move(inputs))}; }
inline Data data_of(Tensor inputs, Tensor labels) {
  return {Table(std::move(inputs)), Table(std::move(labels))};
}

inline SparseMatrix sparse_of(const Tensor& dense) {
  SparseMatrix sparse{dense.columns};
  for (Index r = 0; r < dense.rows; ++r) {
    for (Index c = 0; c < dense.columns; ++c) {
      if (dense(r, c) != 0) sparse.add(c, dense(r, c));
    }
    sparse.end_row();
  }
  return sparse;
}

/// Rows around `classes` centres, sorted by class.
inline Data clusters(Index rows, Index columns, Index classes, double spread, unsigned seed = 1) {
  const Tensor centres = Dice(0).normals(classes, columns);
  Tensor inputs = Dice(seed).normals(rows, columns, spread), labels(rows, 1);
  for (Index r = 0; r < rows; ++r) {
    const Index label = r * classes / rows;
    labels(r, 0) = label;
    for (Index c = 0; c < columns; ++c) inputs(r, c) += centres(label, c);
  }
  return data_of(std::move(inputs), std::move(labels));
}

inline Model trained(std::string_view yaml, const Data& data,
                     const std::vector<std::string>& assignments = {},
                     Observer& observer = Observer::silent()) {
  return train(Description::parse(yaml).with(assignments), data,
               {.runtime = {.observer = &observer}});
}

/// The same graph with other pretrained tensors.
inline Model with_tensors(const Model& model, Tensors pretrained) {
  Tensors tensors;
  nest(tensors, stage_prefix(Stage::pretrained), std::move(pretrained));
  return {model.graph(), std::move(tensors)};
}

/// The same graph with every pretrained value drawn afresh.
inline Model scrambled(const Model& model, double spread, unsigned seed) {
  Dice dice(seed);
  Tensors tensors = model.tensors(Stage::pretrained);
  for (auto& [name, tensor] : tensors) tensor = dice.normals(tensor.rows, tensor.columns, spread);
  return with_tensors(model, std::move(tensors));
}

inline bool same_weights(const Model& a, const Model& b) {
  return a.tensors(Stage::pretrained) == b.tensors(Stage::pretrained) &&
         a.tensors(Stage::finetuned) == b.tensors(Stage::finetuned) && a.records() == b.records();
}

inline std::filesystem::path in_source(std::string_view path) {
  return std::filesystem::path(DBN_SOURCE_DIR) / path;
}

}  // namespace dbn::test
