#pragma once

#include <fmt/format.h>

#include <dbn/dbn.hpp>

#include "support/tensors.hpp"

namespace dbn::test {

inline Data data_of(Tensor inputs) { return {Table(std::move(inputs))}; }
inline Data data_of(Tensor inputs, Tensor labels) {
  return {Table(std::move(inputs)), Table(std::move(labels))};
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

/// The same graph with other tensors, of one stage.
inline Model with_tensors(const Model& model, Tensors own, Stage stage = Stage::pretrained) {
  Tensors tensors;
  nest(tensors, stage_prefix(stage), std::move(own));
  return {model.graph(), std::move(tensors)};
}

/// The same graph with every value of a stage drawn afresh.
inline Model scrambled(const Model& model, double spread, unsigned seed,
                       Stage stage = Stage::pretrained) {
  Dice dice(seed);
  Tensors tensors = model.tensors(stage);
  for (auto& [name, tensor] : tensors) tensor = dice.normals(tensor.rows, tensor.columns, spread);
  return with_tensors(model, std::move(tensors), stage);
}

inline bool same_weights(const Model& a, const Model& b) {
  return a.records() == b.records() && std::ranges::all_of(all_stages, [&](Stage stage) {
           return a.tensors(stage) == b.tensors(stage);
         });
}

inline std::filesystem::path in_source(std::string_view path) {
  return std::filesystem::path(DBN_SOURCE_DIR) / path;
}

}  // namespace dbn::test
