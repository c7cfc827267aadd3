#include <dbn/columns/scaling.hpp>

#include <cmath>

namespace dbn::columns {
namespace {

/// No training value lies more scales from the centre than this, unless its column is squashed.
constexpr double farthest_linear = 15;
/// Squashed values past this have no say in the scale.
constexpr double squashed_bulk = 6;
constexpr Index fewest_unit_intensities = 16;
constexpr Index fewest_whole_intensities = 32;

double quantile(std::vector<double>& values, double share) {
  const auto at = values.begin() + static_cast<Index>(share * (std::ssize(values) - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

double farthest_from(double centre, const NumberSummary& numbers) {
  return std::max(numbers.highest - centre, centre - numbers.lowest);
}

/// The root mean square distance from `centre`, raised where rare values would lie too far out.
double spread_about(double centre, const NumberSummary& numbers) {
  const double spread = std::hypot(std::sqrt(numbers.variance()), numbers.mean() - centre);
  return std::max(spread, farthest_from(centre, numbers) / farthest_linear);
}

/// Where a column that must stay non-negative starts.
double floor_of(const NumberSummary& numbers) { return std::min(numbers.lowest, 0.0); }

/// A squashing about the median or the floor, if the tails reach far past the bulk.
std::optional<NumberCoding> squashing(const NumberSummary& numbers, bool from_floor) {
  if (!numbers.many_valued || numbers.sample.empty()) return std::nullopt;
  std::vector<double> distances = numbers.sample;
  const double centre = from_floor ? floor_of(numbers) : quantile(distances, 0.5);
  for (double& value : distances) value = std::abs(value - centre);
  std::erase(distances, 0.0);  // a column that is mostly one value is judged by the others
  if (distances.size() < 5) return std::nullopt;
  // For normal data the distances' 0.9 quantile is 1.645 deviations, and their median 0.6745.
  const double deviation = quantile(distances, 0.9) / 1.645;
  if (farthest_from(centre, numbers) <= farthest_linear * deviation) return std::nullopt;
  return NumberCoding{centre, quantile(distances, 0.5) / 0.6745, true};
}

double within_bulk(double squashed) { return std::clamp(squashed, -squashed_bulk, squashed_bulk); }

NumberCoding standardised(NumberCoding squashed, const NumberSummary& numbers, bool centred) {
  double sum = 0;
  double squares = 0;
  for (const double value : numbers.sample) {
    const double encoded = within_bulk(squashed.encode(value));
    sum += encoded;
    squares += encoded * encoded;
  }
  const auto count = static_cast<double>(numbers.sample.size());
  const double mean = centred ? sum / count : 0;
  squashed.gain = 1 / std::sqrt(std::max(squares / count - mean * mean, 0.25));
  squashed.offset = -mean * squashed.gain;
  return squashed;
}

/// Makes `coding` give the ends of the domain, or 0 and 1, where it gave `low` and `high`.
NumberCoding stretched(NumberCoding coding, double low, double high, const Domain& domain) {
  const bool bounded = domain.kind == Domain::Kind::bounded;
  coding.gain = (bounded ? static_cast<double>(domain.highest) - domain.lowest : 1) / (high - low);
  coding.offset = (bounded ? domain.lowest : 0) - low * coding.gain;
  return coding;
}

NumberCoding constant_coding(const NumberSummary& numbers, const Domain& domain) {
  const double value = numbers.mean();
  const NumberCoding coding{value, std::max(std::abs(value), 1.0)};
  if (domain.kind != Domain::Kind::bounded) return coding;
  const bool fits = value >= domain.lowest && value <= domain.highest;
  return fits ? NumberCoding{} : stretched(coding, 0, 1, domain);
}

/// Most columns reach half of `full`, and so do most of those that are more than flags.
bool share_a_range(std::span<const NumberSummary* const> columns, double full) {
  Index varying = 0;
  Index many_valued = 0;
  for (const NumberSummary* column : columns) {
    const Index vote = column->highest >= full / 2 ? 1 : -1;
    if (column->varies()) varying += vote;
    if (column->many_valued) many_valued += vote;
  }
  return varying >= 0 && many_valued >= 0;
}

/// Two cells in five lie within a tenth of an end, which is twice the share of uniform values.
bool crowd_the_ends(std::span<const NumberSummary* const> columns, double full) {
  Index at_ends = 0;
  Index all = 0;
  for (const NumberSummary* column : columns) {
    all += std::ssize(column->sample);
    for (const double value : column->sample) at_ends += std::abs(value / full - 0.5) > 0.4 ? 1 : 0;
  }
  return 5 * at_ends >= 2 * all;
}

}  // namespace

std::optional<double> full_intensity(std::span<const NumberSummary* const> columns,
                                     const Table& table) {
  double highest = 0;
  bool whole = true;
  for (const NumberSummary* column : columns) {
    if (column->lowest < 0) return std::nullopt;
    highest = std::max(highest, column->highest);
    whole = whole && column->whole;
  }
  if (columns.empty() || (highest > 1 && !whole)) return std::nullopt;
  if (whole && highest <= 1) return 1;

  const bool bytes = table.layout() == Table::Layout::bytes;
  const bool eight_bits = highest <= 255 && highest >= (bytes ? 32 : 128);
  const double full = eight_bits ? 255 : std::max(highest, 1.0);
  if (bytes || (table.row_shape().size() > 1 && highest <= 255)) return full;
  const bool wide =
      std::ssize(columns) >= (whole ? fewest_whole_intensities : fewest_unit_intensities);
  if (wide && share_a_range(columns, full) && crowd_the_ends(columns, full)) return full;
  return std::nullopt;
}

NumberCoding shared_coding(std::span<const NumberSummary* const> columns, double full,
                           const Domain& domain) {
  if (domain.kind != Domain::Kind::real) return stretched({0, full}, 0, 1, domain);
  NumberSummary all{.lowest = 0, .highest = full};
  for (const NumberSummary* column : columns) {
    const auto count = static_cast<double>(column->count);
    all.count += column->count;
    all.sum += count * column->mean();
    all.squares += count * (column->variance() + column->mean() * column->mean());
  }
  return {all.mean(), spread_about(all.mean(), all)};
}

NumberCoding own_coding(const NumberSummary& numbers, const Domain& domain, Scaling scaling) {
  const double range = numbers.highest - numbers.lowest;
  if (!numbers.varies() || !std::isnormal(range)) return constant_coding(numbers, domain);
  const bool from_floor = domain.kind == Domain::Kind::non_negative;
  const auto squashed =
      scaling == Scaling::automatic ? squashing(numbers, from_floor) : std::nullopt;

  if (scaling == Scaling::range || domain.kind == Domain::Kind::bounded) {
    if (!squashed) return stretched({numbers.lowest, range}, 0, 1, domain);
    return stretched(*squashed, within_bulk(squashed->encode(numbers.lowest)),
                     within_bulk(squashed->encode(numbers.highest)), domain);
  }
  if (squashed) return standardised(*squashed, numbers, !from_floor);
  const double centre = from_floor ? floor_of(numbers) : numbers.mean();
  const bool plain = scaling == Scaling::standard && !from_floor && numbers.variance() > 0;
  return {centre, plain ? std::sqrt(numbers.variance()) : spread_about(centre, numbers)};
}

float encoded_mean(const NumberSummary& numbers, const NumberCoding& coding,
                   const BlockCoding& block) {
  if (!coding.squashed) return block.clamp(coding.encode(numbers.mean()));
  double sum = 0;
  for (const double value : numbers.sample) sum += block.clamp(coding.encode(value));
  return block.clamp(sum / static_cast<double>(numbers.sample.size()));
}

}  // namespace dbn::columns
