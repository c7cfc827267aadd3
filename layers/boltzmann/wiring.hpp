#pragma once

#include <string>
#include <vector>

#include <dbn/graph/graph.hpp>

// A graph read as one Boltzmann machine: a deep one, or that of its `boltzmann` layer.
namespace dbn {

/// The tensor `name` is from x to. If they are one vertex it is symmetric, with a zero diagonal.
struct Coupling {
  Index from;
  Index to;
  std::string name;
};

/// Throws InputError if the graph cannot be read so.
std::vector<Coupling> couplings_of(const Graph& graph);

/// Where the bias and own parameters of a vertex lie. An input's lie with its first reader.
std::string machine_prefix(const Graph& graph, Index vertex);

}  // namespace dbn
