#include <dbn/detail/statistics.hpp>

#include <algorithm>
#include <numeric>

#include <dbn/graph/net.hpp>

namespace dbn::detail {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

std::vector<Index> highest(std::span<const float> scores, Index count) {
  std::vector<Index> places = row_range(0, std::ssize(scores));
  const auto end = places.begin() + std::clamp<Index>(count, 0, std::ssize(places));
  std::ranges::partial_sort(places, end, {}, [&](Index at) { return std::pair(-scores[at], at); });
  return {places.begin(), end};
}

}  // namespace dbn::detail
