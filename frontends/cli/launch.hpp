#pragma once

#include <memory>

#include <dbn/compute/team.hpp>

namespace dbn::cli {

/// The processes that mpirun started, or else this one alone. Only then is MPI loaded.
std::unique_ptr<Team> join_team();

/// This process's share of the machine's cores; 0 for all that it may use.
Index threads_of_rank();

}  // namespace dbn::cli
