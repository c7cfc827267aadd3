#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <dbn/columns/schema.hpp>
#include <dbn/compute/sparse_matrix.hpp>

namespace dbn {

/// Stands for the target where a block is asked for. It reads as unknown, that is as the class
/// shares, whatever the data holds.
inline constexpr Index target_block = -1;

/// Data seen through a schema. Rows of the parts are numbered on from one to the next.
/// Reading is const, safe across threads, and cannot fail: the constructor checks every cell.
/// It keeps the schema and the tables alive, and is cheap to copy.
class EncodedRows {
 public:
  /// No rows.
  EncodedRows() = default;
  /// Matches columns by name, in any order. Warns of unseen levels and strays, once a column.
  EncodedRows(const Schema& schema, std::span<const Data> parts, Observer& observer);

  Index rows() const;
  /// Data::weights for every row, or empty. Each part's have a mean of 1.
  std::span<const float> weights() const;

  /// Fills `tile` with its columns of a block: tile row r comes from rows[tile.first_row + r].
  /// A missing cell gives its column's training mean.
  void read(Index block, std::span<const Index> rows, const Tile& tile) const;
  /// Fills `tile` in the same way with 0 where read() gave a training mean, and 1 elsewhere.
  void read_known(Index block, std::span<const Index> rows, const Tile& tile) const;
  /// Replaces `out` with these rows of a block.
  void read_sparse(Index block, std::span<const Index> rows, SparseMatrix& out) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// A data set's targets through a schema.
struct EncodedTargets {
  std::vector<Index> labelled;  ///< the rows whose target is there, rising
  /// Classification, for every row: the class, -1 if unlabelled, or past Target::classes if unseen.
  std::vector<Index> classes;
  std::vector<std::string> unseen_classes;
  /// Regression: rows x targets, scaled, NaN where a cell is missing.
  Tensor values;
};

/// Whether `data` holds the schema's target.
bool has_targets(const Schema& schema, const Data& data);

/// Throws InputError if `data` has no target, or if a regression target holds a text.
EncodedTargets encode_targets(const Schema& schema, const Data& data);

/// Encoded values, or means of them, back in the data's own columns and units.
using DecodedColumn = std::variant<std::vector<double>, std::vector<std::string>>;
std::vector<DecodedColumn> decode(const Schema& schema, Index block, const Tensor& encoded);

}  // namespace dbn
