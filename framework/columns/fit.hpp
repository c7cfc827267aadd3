#pragma once

#include <optional>
#include <string>
#include <vector>

#include <dbn/columns/column_kind.hpp>
#include <dbn/columns/column_match.hpp>

// Choosing the blocks of one input.
namespace dbn::columns {

/// What the inputs of one schema are fitted on.
struct Training {
  const Heading& heading;
  const std::vector<Hint>& hints;
  std::vector<ColumnMatch> parts;

  std::vector<ColumnView> views(const ColumnList& sources) const;
};

struct FittedBlock {
  InputBlock block;
  BlockCoding coding;
};

struct FittedInput {
  std::vector<FittedBlock> blocks;  ///< none if no column can be learned from
  std::vector<Candidate> left_out;
  std::vector<std::string> formatted_categories;  ///< whose levels look like numbers
};

FittedInput fit_dense(const Training& training, const InputRequest& request,
                      const ColumnList& sources);

/// Whether a zero in the data can stay a zero under these units.
bool keeps_zeros(const Domain& domain);

/// Nothing if the request needs a coding that turns zeros into other values.
std::optional<FittedBlock> fit_sparse(const Training& training, const InputRequest& request,
                                      const ColumnList& sources);

}  // namespace dbn::columns
