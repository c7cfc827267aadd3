#pragma once

#include <string_view>
#include <vector>

#include <dbn/graph/description.hpp>

namespace dbn {

/// A description fitted to a schema: every layer with its units and width. It holds no weights.
/// An autoencoder is unrolled: each vertex that is read has a mirror image, named NAME.decoded.
class Graph {
 public:
  Graph(Description description, Schema schema, UnitLibrary library);

  const UnitLibrary& library() const { return library_; }
  const Description& description() const { return description_; }
  const Schema& schema() const { return schema_; }

  /// Parents come before their children.
  const std::vector<Vertex>& vertices() const { return vertices_; }
  const Vertex& operator[](Index vertex) const { return vertices_[vertex]; }
  Index size() const { return std::ssize(vertices_); }

  /// Throws InputError for an unknown name.
  Index find(std::string_view name) const;
  /// None without a head, or before the schema has a target.
  std::optional<Index> head() const;
  /// The hidden vertex that has the target as a parent.
  std::optional<Index> target_reader() const;
  /// The target's vertex too.
  std::vector<Index> inputs() const;
  std::vector<Index> hidden() const;
  /// Where backprop's loss is taken: at the head, or at the inputs' mirror images.
  std::vector<Index> outputs() const;
  /// The hidden vertices that have `vertex` as a parent.
  std::vector<Index> readers(Index vertex) const;
  /// The hidden vertices of an ancestry().
  std::vector<Index> hidden_ancestry(std::span<const Index> outputs) const;
  /// Of all vertices together.
  Index width() const;
  /// `outputs` and all that they depend on, parents first.
  std::vector<Index> ancestry(std::span<const Index> outputs) const;
  bool sparse(Index vertex) const;

  /// The description as a model file holds it: with the layers' choices pinned, and no path.
  Node pinned_description() const;

 private:
  void add(Vertex vertex);
  void unroll();
  std::vector<Index> select(FunctionRef<bool(const Vertex&)> wanted) const;

  Description description_;
  Schema schema_;
  UnitLibrary library_;
  std::vector<Vertex> vertices_;
};

/// What the description's input layers ask of the data.
std::vector<InputRequest> input_requests(const Description& description,
                                         const UnitLibrary& library);

}  // namespace dbn
