#pragma once

#include <vector>

#include <dbn/base/tensor.hpp>
#include <dbn/units/unit_type.hpp>

namespace dbn {

/// Calls a plugin on plain matrices, for checks and tests. Each call builds a fresh tile, and
/// throws Error if the plugin writes where it may not.
struct UnitProbe {
  /// What a function gives for each column and for each of the unit's parameters.
  struct Pair {
    Tensor columns, parameters;
  };

  /// Groups of these widths side by side, with parameters of 0 brought into their range.
  UnitProbe(UnitType unit, const std::vector<Index>& widths);

  Index columns() const { return groups.back(); }
  Index group_count() const { return std::ssize(groups) - 1; }
  float count(Index row) const { return counts[(first_row + row) % std::ssize(counts)]; }
  /// The tile that starts at `row` and holds groups [first, last).
  UnitProbe part(Index row, Index first, Index last) const;

  Pair start(const Tensor& mean, const Tensor& variance) const;
  Tensor mean(const Tensor& field) const;
  Tensor mean_in_place(const Tensor& field) const;
  Tensor sample(const Tensor& field) const;
  Pair mean_backward(const Tensor& field, const Tensor& gradient) const;
  std::vector<double> energy(const Tensor& state) const;
  std::vector<double> log_normaliser(const Tensor& field) const;
  Tensor energy_gradient(const Tensor& state, float scale) const;
  Tensor constrained(const Tensor& values) const;

  UnitType type;
  std::vector<Index> groups{0};  ///< edges; a unit without groups has one for each column
  Tensor parameters;             ///< parameter_count x columns
  std::vector<float> counts{1};  ///< rows take these in turn
  float padding = 0;             ///< what the plugin finds wherever a value is arbitrary
  Index first_row = 0;           ///< where the tile lies in the random stream
  Index first_column = 0;
};

/// Rows from `row` on, and columns [first, last).
Tensor block_of(const Tensor& whole, Index row, Index first, Index last);

/// `rows` copies of one row.
Tensor repeated(const Tensor& row, Index rows);

}  // namespace dbn
