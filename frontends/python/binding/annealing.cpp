#include "binding.hpp"

namespace dbn::python {
namespace {

Problem problem_of(ProblemFormat format, const ArrayOf<Index, 2>& pairs,
                   const ArrayOf<double, 1>& weights, Index variables) {
  if (pairs.shape(0) != weights.size() || pairs.shape(1) != 2) {
    throw InputError("each term needs two variables and a weight");
  }
  std::vector<ProblemTerm> terms(weights.size());
  for (std::size_t t = 0; t < terms.size(); ++t) terms[t] = {pairs(t, 0), pairs(t, 1), weights(t)};
  return {format, std::move(terms), variables};
}

std::pair<double, std::vector<int>> lowest_state(const Problem& problem, AnnealMethod method,
                                                 std::optional<Index> sweeps,
                                                 std::optional<Index> replicas,
                                                 std::optional<double> hot,
                                                 std::optional<double> cold, Index seed,
                                                 const Runtime& runtime) {
  Solution best = anneal(problem, {method, sweeps, replicas, hot, cold, seed}, runtime);
  return {best.energy, std::move(best.state)};
}

}  // namespace

void bind_annealing(nb::module_& module) {
  nb::enum_<ProblemFormat>(module, "ProblemFormat")
      .value("qubo", ProblemFormat::qubo)
      .value("ising", ProblemFormat::ising)
      .value("maxcut", ProblemFormat::maxcut);
  nb::enum_<AnnealMethod>(module, "AnnealMethod")
      .value("annealing", AnnealMethod::annealing)
      .value("tempering", AnnealMethod::tempering);
  nb::class_<Problem>(module, "Problem")
      .def_static("of", problem_of)
      .def_static(
          "read",
          [](const std::filesystem::path& path, ProblemFormat format) {
            return read_problem(path, format);
          },
          WithoutGil());
  module.def("anneal", lowest_state, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), WithoutGil());
}

}  // namespace dbn::python
