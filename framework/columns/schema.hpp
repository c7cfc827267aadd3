#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <dbn/base/words.hpp>
#include <dbn/columns/settings.hpp>
#include <dbn/data/data.hpp>

namespace dbn {

namespace columns {
struct InputCoding;
struct TargetCoding;
}  // namespace columns

/// Encoded columns that share one unit type. A request without a domain may give several.
struct InputBlock {
  std::string name;     ///< the request's, or "NAME.numbers", ".flags", ".categories" if it split
  std::string request;  ///< the name of the InputRequest
  Domain domain;
  Index width = 0;
  std::vector<Index> groups;  ///< one_hot alone: group g is [groups[g], groups[g + 1])
  bool sparse = false;        ///< read with EncodedRows::read_sparse()
};

struct Target {
  std::vector<std::string> columns;  ///< empty if the targets came as labels without names
  std::vector<std::string> classes;  ///< classification: as typed, numbers by value, then texts
  std::vector<double> class_shares;  ///< classification: among the labelled training rows
  std::vector<double> means;         ///< regression: encoded = (value - mean) / scale
  std::vector<double> scales;

  /// Regression: a value in its column's own units.
  double decode(Index column, double encoded) const {
    return means[column] + scales[column] * encoded;
  }
};

/// A column that was left out because it held one value in every training row.
struct ConstantColumn {
  std::string name;
  std::string text;  ///< empty if every cell was missing
};

/// How a data set's columns become the inputs of a net. Chosen from training rows, and stored.
/// Copies are cheap and independent.
class Schema {
 public:
  /// No inputs and no target.
  Schema();

  /// `parts` are the training rows: the main file, then any unlabelled ones.
  /// Says what it chose, and what it left out, through `observer`.
  static Schema fit(std::span<const Data> parts, const DataSettings& settings,
                    std::span<const InputRequest> requests, Observer& observer);

  /// One block that takes every column of `table` as the number it is. No survey is made: a
  /// missing cell stands for the first row's, and values past the units' range are refused only if
  /// `strict`. The request needs a domain.
  static Schema unscaled(const Table& table, const InputRequest& request, bool strict);

  /// Learns classes or target scaling from labelled rows. Inputs stay as they are.
  /// No `columns` means the data's labels, or else the target that this schema already names.
  /// Throws InputError if there is no target, or if an input reads it.
  void fit_target(const Data& data, const std::vector<std::string>& columns, Task task,
                  Observer& observer);

  /// Throws InputError for text that to_json() could not have written.
  static Schema from_json(std::string_view text);
  std::string to_json() const;

  const std::vector<InputBlock>& blocks() const;
  Task task() const;
  const Target& target() const;
  /// Columns that name rows. They are never learned from.
  const std::vector<std::string>& id_columns() const;
  /// The data's columns that a block reads, in order.
  std::vector<std::string> column_names(Index block) const;
  /// One line on how a block is encoded. Each list in it has up to `most_names` names.
  std::string describe(Index block, Index most_names = names_in_a_note) const;
  const std::vector<ConstantColumn>& constant_columns() const;
  /// Every column of the training table, in its order.
  std::vector<std::string> table_columns() const;
  /// Where `data` holds each of these columns of the training table; -1 where it does not.
  std::vector<Index> locate(const std::vector<std::string>& names, const Data& data) const;

  const columns::InputCoding& input_coding() const { return *inputs_; }
  const columns::TargetCoding& target_coding() const { return *target_; }

 private:
  std::shared_ptr<const columns::InputCoding> inputs_;
  std::shared_ptr<const columns::TargetCoding> target_;
};

}  // namespace dbn
