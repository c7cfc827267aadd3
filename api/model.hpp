#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dbn/graph/graph.hpp>
#include <dbn/stage.hpp>

namespace dbn {

class Net;
struct Archive;

/// Where work runs and whom it tells. None of it is stored in a model.
struct Runtime {
  Index threads = 0;  ///< 0: every core
  std::vector<std::filesystem::path> plugin_path;
  Observer* observer = &Observer::silent();
  /// Training, transform() and predict() are shared among its processes. All make the same call on
  /// the same data, and rank 0 alone gets whole features and predictions.
  Team* team = &Team::alone();
};

struct TransformOptions {
  std::string layer;           ///< by default the last rbm
  std::optional<Stage> stage;  ///< by default the latest
  Precision precision = Precision::f32;
};

/// A classifier fills `labels` and `probabilities`, a regressor `values`.
struct Predictions {
  std::vector<std::string> labels;
  Tensor probabilities;                     ///< rows x Model::classes()
  std::vector<std::vector<double>> values;  ///< for each target, in its own units
};

/// Columns in the data's own names, units and spellings.
struct Columns {
  std::vector<std::string> names;
  std::vector<DecodedColumn> values;
};

/// A trained net. It is immutable, cheap to copy and safe to share between threads.
class Model {
 public:
  /// `tensors` are named STAGE/LAYER/..., as in a model file.
  Model(Graph graph, Tensors tensors, Runtime runtime = {});
  /// The same model, to run elsewhere.
  Model(const Model& other, Runtime runtime)
      : contents_(other.contents_), runtime_(std::move(runtime)) {}

  static Model load(const std::filesystem::path& path, Runtime runtime = {});
  /// Writes the whole file or nothing.
  void save(const std::filesystem::path& path) const;
  /// The same file in memory.
  static Model from_bytes(std::string_view bytes, Runtime runtime = {});
  std::string to_bytes() const;
  static Model from_archive(Archive archive, const std::string& source, Runtime runtime = {});

  /// By the fine-tuned head, or else by the layer that has the target as a parent.
  bool can_predict() const;
  Predictions predict(const Data& data) const;
  const std::vector<std::string>& classes() const { return graph().schema().target().classes; }
  /// What the class is called among a sample's columns.
  std::string label_column() const;
  /// A regressor's targets: their columns' names, or else their numbers.
  std::vector<std::string> target_names() const;

  /// A layer's output for each row.
  Tensor transform(const Data& data, const TransformOptions& options = {}) const;
  /// The same into a tensor whose memory is used again.
  void transform_into(const Data& data, const TransformOptions& options, Tensor& features) const;
  /// The same a few rows at a time, for results larger than memory.
  void transform(const Data& data, const TransformOptions& options,
                 FunctionRef<void(const Tensor&)> take) const;
  const Vertex& transformed_layer(const TransformOptions& options) const;
  Stage stage_for(const TransformOptions& options) const;
  /// Whether those features are one pass through the stage's weights. Otherwise they are found by
  /// mean field.
  bool is_feedforward(const TransformOptions& options) const;

  const Graph& graph() const;
  const Runtime& runtime() const { return runtime_; }
  bool has(Stage stage) const { return !tensors(stage).empty(); }
  /// The latest stage that is a probability model.
  Stage generative_stage() const;
  /// Whether it is an autoencoder that has been fine-tuned.
  bool has_decoder() const { return has(Stage::finetuned) && !graph().head(); }
  /// Named LAYER/weights/PARENT, LAYER/bias and so on.
  const Tensors& tensors(Stage stage) const;
  /// What training measured, such as "cross_validation".
  const Tensors& records() const;

 private:
  struct Contents;

  /// Packed on first use, and kept.
  const Net& net(Stage stage, Index output, Precision precision) const;
  /// Calls `use` with a function that writes the features of some rows into a tensor.
  using Features = FunctionRef<void(std::span<const Index>, Tensor&)>;
  void with_features(const Data& data, const TransformOptions& options,
                     FunctionRef<void(Features)> use) const;

  std::shared_ptr<Contents> contents_;
  Runtime runtime_;
};

}  // namespace dbn
