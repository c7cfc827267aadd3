// A module of its own, so that nothing else needs MPI to build or to run.
#include <mpi.h>

#include <algorithm>

#include <dbn/compute/team.hpp>

namespace dbn {
namespace {

// MPI counts values in an int.
constexpr std::size_t most_values = 1 << 30;

template <class Number>
void sum_over_world(std::span<Number> values, MPI_Datatype type) {
  for (std::size_t first = 0; first < values.size(); first += most_values) {
    const auto count = static_cast<int>(std::min(most_values, values.size() - first));
    MPI_Allreduce(MPI_IN_PLACE, &values[first], count, type, MPI_SUM, MPI_COMM_WORLD);
  }
}

// MPI's default handler ends the whole job on any error, so no call is checked.
class MpiTeam : public Team {
 public:
  MpiTeam() {
    int support = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &support);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiTeam(const MpiTeam&) = delete;
  MpiTeam& operator=(const MpiTeam&) = delete;
  ~MpiTeam() override { MPI_Finalize(); }

  Index rank() const override { return rank_; }
  Index size() const override { return size_; }
  void sum(std::span<float> values) override { sum_over_world(values, MPI_FLOAT); }
  void sum(std::span<double> values) override { sum_over_world(values, MPI_DOUBLE); }

  void gather(std::span<float> values, std::span<const Index> starts) override {
    for (int sender = 1; sender < size_; ++sender) {
      for (Index first = starts[sender]; first < starts[sender + 1]; first += most_values) {
        const auto count =
            static_cast<int>(std::min<Index>(most_values, starts[sender + 1] - first));
        if (rank_ == sender) MPI_Send(&values[first], count, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
        if (leads()) {
          MPI_Recv(&values[first], count, MPI_FLOAT, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
      }
    }
  }

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace
}  // namespace dbn

extern "C" dbn::Team* dbn_join_mpi() { return new dbn::MpiTeam(); }
