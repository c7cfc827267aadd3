#include "launch.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <thread>

#include <dbn/base/error.hpp>

namespace dbn::cli {
namespace {

Index number_in_environment(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

}  // namespace

std::unique_ptr<Team> join_team() {
  if (number_in_environment("OMPI_COMM_WORLD_SIZE") <= 1) return std::make_unique<Team>();
  const auto module = std::filesystem::canonical("/proc/self/exe").parent_path() / DBN_MPI_MODULE;
  if (!std::filesystem::exists(module)) {
    throw InputError("this dbn was built without MPI, so it cannot run under mpirun");
  }
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* join = library != nullptr ? dlsym(library, "dbn_join_mpi") : nullptr;
  if (join == nullptr) throw Error(dlerror());  // NOLINT(concurrency-mt-unsafe): as above
  return std::unique_ptr<Team>(reinterpret_cast<Team* (*)()>(join)());
}

Index threads_of_rank() {
  const Index ranks = number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE");
  return ranks > 1 ? std::max<Index>(std::thread::hardware_concurrency() / ranks, 1) : 0;
}

}  // namespace dbn::cli
