#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <dbn/base/index.hpp>

namespace dbn {

/// What a term (i, j, weight) adds to the energy, which is to be made as low as can be.
enum class ProblemFormat {
  qubo,    ///< weight x_i x_j, for x in {0, 1}
  ising,   ///< weight s_i s_j, or weight s_i if i = j, for s in {-1, 1}
  maxcut,  ///< -weight if the sides x_i and x_j, 0 or 1, differ
};

struct ProblemTerm {
  Index i = 0;  ///< counted from 0 in every format
  Index j = 0;
  double weight = 0;
};

/// An energy over two-valued variables. All terms add up, also (i, j) and (j, i).
class Problem {
 public:
  static constexpr Index most_variables = Index{1} << 24;
  static constexpr Index most_terms = Index{1} << 27;
  static constexpr double largest_weight = 1e100;

  /// Without `variables`, the last is the highest that a term names. Throws InputError.
  Problem(ProblemFormat format, std::vector<ProblemTerm> terms, Index variables = 0);
  /// Lines of `i j weight`, in UTF-8. Max-Cut files count from 1, the others from 0.
  static Problem parse(std::string_view text, ProblemFormat format, const std::string& source);

  ProblemFormat format() const { return format_; }
  Index variables() const { return variables_; }
  const std::vector<ProblemTerm>& terms() const { return terms_; }
  /// A variable is this or 1.
  int low_value() const { return format_ == ProblemFormat::ising ? -1 : 0; }

  double energy(std::span<const int> state) const;

 private:
  ProblemFormat format_;
  std::vector<ProblemTerm> terms_;
  Index variables_;
};

}  // namespace dbn
