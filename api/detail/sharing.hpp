#pragma once

#include <dbn/base/function_ref.hpp>
#include <dbn/compute/team.hpp>
#include <dbn/data/data.hpp>

// How the processes of a team divide rows among themselves.
namespace dbn::detail {

/// Throws InputError in every process unless all give the same `job`. `needed` names what must
/// match.
void require_same(Team& team, const std::string& job, const char* needed);

/// Lets go of the rows that other processes hold. Rows keep their numbers, on from one part to the
/// next, and one that is gone reads as a nearby one that is held.
void keep_own_rows(std::span<Data> parts, const Team& team);

/// Has each process `compute` the results of one run of `rows`, and gathers them at rank 0.
using ComputeRows = FunctionRef<void(std::span<const Index> rows, Tensor& results)>;
void compute_together(Team& team, std::span<const Index> rows, Index width, ComputeRows compute,
                      Tensor& results);

}  // namespace dbn::detail
