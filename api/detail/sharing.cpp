#include <dbn/detail/sharing.hpp>

#include <dbn/base/error.hpp>
#include <dbn/compute/random.hpp>

namespace dbn::detail {

void require_same(Team& team, const std::string& job, const char* needed) {
  const auto own = static_cast<double>((RandomKey(0) / job).bits() >> 32);
  double sum = own;
  team.sum({&sum, 1});
  if (team.any(sum != own * team.size()))
    throw InputError(std::string("the ranks share one job, so all need the same ") + needed);
}

void keep_own_rows(std::span<Data> parts, const Team& team) {
  if (team.size() == 1) return;
  Index first = 0;
  for (Data& part : parts) {
    std::vector<Index> kept, stand_ins;
    for (Index row = 0; row < part.rows(); ++row) {
      if (row == 0 || team.holds(first + row)) kept.push_back(row);
      stand_ins.push_back(std::ssize(kept) - 1);
    }
    first += part.rows();
    part.table = part.table.extract(kept).select(stand_ins);
    if (part.labels) part.labels = part.labels->extract(kept).select(stand_ins);
  }
}

void compute_together(Team& team, std::span<const Index> rows, Index width, ComputeRows compute,
                      Tensor& results) {
  if (team.size() == 1) return compute(rows, results);
  const auto first_of = [&](Index rank) { return rank * std::ssize(rows) / team.size(); };
  const Index first = first_of(team.rank());
  Tensor own;
  compute(rows.subspan(first, first_of(team.rank() + 1) - first), own);
  results = Tensor(std::ssize(rows), width);
  std::ranges::copy(own.values, results.values.begin() + first * width);
  std::vector<Index> starts;
  for (Index rank = 0; rank <= team.size(); ++rank) starts.push_back(first_of(rank) * width);
  team.gather(results.values, starts);
}

}  // namespace dbn::detail
