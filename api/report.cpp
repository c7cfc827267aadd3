#include <dbn/report.hpp>

#include <dbn/compute/threads.hpp>
#include <dbn/detail/report/sections.hpp>

namespace dbn {

std::string report(const Model& model, const std::optional<Data>& data,
                   const ReportOptions& options) {
  std::string source;
  with_threads(model.runtime().threads, [&] {
    source = page::model_page({model, data, options}, *model.runtime().observer).source();
  });
  return source;
}

std::string report(const Recommender& recommender, const std::optional<Data>& ratings,
                   const ReportOptions& options) {
  std::string source;
  with_threads(recommender.runtime().threads,
               [&] { source = page::recommender_page(recommender, ratings, options).source(); });
  return source;
}

}  // namespace dbn
