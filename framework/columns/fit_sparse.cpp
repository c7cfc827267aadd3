#include <dbn/columns/fit.hpp>

#include <cfloat>
#include <cmath>

namespace dbn::columns {
namespace {

struct Magnitudes {
  std::vector<float> largest;  ///< for each column
  bool negative = false;
  bool within_one = true;
  bool binary = true;
};

Magnitudes measure(const std::vector<ColumnView>& parts) {
  Magnitudes found{std::vector<float>(parts.front().slots())};
  for (const ColumnView& part : parts) {
    for (Index row = 0; row < part.table().rows(); ++row) {
      part.for_each_non_zero(row, 0, part.slots(), [&](Index slot, const Cell& cell) {
        if (!std::isfinite(cell.value)) return;
        const auto magnitude = static_cast<float>(std::min<double>(std::abs(cell.value), FLT_MAX));
        found.largest[slot] = std::max(found.largest[slot], magnitude);
        found.negative = found.negative || cell.value < 0;
        found.within_one = found.within_one && cell.value >= 0 && cell.value <= 1;
        found.binary = found.binary && (cell.value == 0 || cell.value == 1);
      });
    }
  }
  return found;
}

bool can_keep_zeros(const Training& training, const InputRequest& request,
                    const ColumnList& sources) {
  for (const ColumnList::Run& run : sources.runs()) {
    const auto hints = std::span(training.hints).subspan(run.first, run.count);
    if (std::ranges::find(hints, Hint::categorical) != hints.end()) return false;
  }
  return request.scale != Scaling::standard && keeps_zeros(request.domain.value_or(Domain{}));
}

}  // namespace

bool keeps_zeros(const Domain& domain) {
  return domain.kind != Domain::Kind::one_hot &&
         (domain.kind != Domain::Kind::bounded || domain.lowest == 0);
}

std::optional<FittedBlock> fit_sparse(const Training& training, const InputRequest& request,
                                      const ColumnList& sources) {
  using Method = BlockCoding::Method;
  if (!can_keep_zeros(training, request, sources)) return std::nullopt;
  BlockCoding coding{.units = request.units, .sources = sources.sorted()};
  Magnitudes found = measure(training.views(coding.sources));

  const bool unscaled = request.scale == Scaling::none;
  const bool bounded = found.within_one || (!found.negative && !unscaled);
  const Domain domain = request.domain.value_or(
      bounded ? Domain{.kind = Domain::Kind::bounded, .levels = found.binary ? 2 : 0} : Domain{});
  const float top = domain.kind == Domain::Kind::bounded ? domain.highest : 1;

  if (unscaled || domain.kind == Domain::Kind::counts) {
    coding.method = Method::none;
  } else if (found.negative && domain.kind != Domain::Kind::real) {
    return std::nullopt;
  } else if (found.within_one && top == 1 && request.scale == Scaling::automatic) {
    coding.method = Method::shared;
  } else {
    coding.method = Method::magnitude;
    coding.scales = std::move(found.largest);
    for (float& scale : coding.scales) {
      scale = scale > 0 ? std::clamp(scale / top, FLT_MIN, FLT_MAX) : 1;
    }
  }
  InputBlock block{.name = request.name, .request = request.name, .domain = domain, .sparse = true};
  coding.bound(domain);
  coding.finish(block);
  return FittedBlock{std::move(block), std::move(coding)};
}

}  // namespace dbn::columns
