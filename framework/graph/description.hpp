#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <dbn/columns/settings.hpp>
#include <dbn/graph/layer.hpp>

namespace dbn {

/// The keys of a description's top level.
struct Settings {
  enum class Arithmetic { automatic, f32, bf16, int8 };

  Index seed = 1;
  Arithmetic precision = Arithmetic::automatic;
  Index cache_mb = 256;
  std::vector<std::string> plugin_path;
  DataSettings data;
  Node layers;
  PretrainSettings pretrain;
  FinetuneSettings finetune;

  void declare(Options& options);
};

/// A net and how to train it, checked as far as can be without the data.
class Description {
 public:
  /// A relative `plugin_path` starts from `folder`.
  explicit Description(Node tree, std::filesystem::path folder = {});
  static Description read(const std::filesystem::path& path);
  static Description parse(std::string_view yaml, const std::string& source = "description");
  /// The text inside the model file `source`, whose errors name no line.
  static Description stored(std::string_view yaml, const std::string& source);

  /// A copy with assignments such as "pretrain.epochs=5" or "layers.h1.size=200".
  Description with(const std::vector<std::string>& assignments) const;
  /// A copy with `value` at a path such as "data.target". The value needs no quoting.
  Description with(const std::string& path, const Node& value) const;
  /// A copy whose head is of this type. A new head reads the last hidden layer.
  Description with_head(const std::string& type) const;

  const Settings& settings() const { return settings_; }
  /// Parents come before their children.
  const std::vector<std::shared_ptr<const Layer>>& layers() const { return layers_; }
  /// Null if there is none.
  const HeadLayer* head() const;
  /// Whether anything follows pretraining.
  bool finetunes() const {
    return head() != nullptr || settings_.finetune.method != FinetuneSettings::Method::backprop;
  }
  /// What the layers take the target for. Without `with_head` the head is not asked.
  Task task(bool with_head) const;
  std::vector<std::filesystem::path> plugin_folders() const;
  /// What was written, with each layer's `name` and `from`, and the input layer, spelled out.
  const Node& tree() const { return tree_; }

  /// Every key, as Markdown.
  static std::string reference();

 private:
  Node tree_;
  std::filesystem::path folder_;
  Settings settings_;
  std::vector<std::shared_ptr<const Layer>> layers_;
};

}  // namespace dbn
