#pragma once

#include <filesystem>
#include <memory>
#include <variant>

#include <dbn/evaluation.hpp>
#include <dbn/store/archive.hpp>
#include <dbn/training.hpp>

namespace dbn {

/// An RBM over ratings: what a description with a `ratings` layer trains. It holds the ratings that
/// it was trained on. Like a Model it is immutable, cheap to copy and safe to share between
/// threads.
class Recommender {
 public:
  static bool suits(const Description& description);
  static bool is_in(const Archive& archive) { return archive.tensors.contains("ratings"); }

  /// `data` has rows of user, item and rating. Of the options, the checkpoint and runtime apply.
  static Recommender train(const Description& description, const Data& data,
                           const TrainOptions& options = {});

  Recommender(Archive archive, const std::string& source, Runtime runtime = {});
  static Recommender load(const std::filesystem::path& path, Runtime runtime = {});
  void save(const std::filesystem::path& path) const;

  /// The expected rating of each row's user and item. A new user gets the item's mean rating, a new
  /// item the user's, and both the mean of all.
  std::vector<double> predict(const Data& pairs) const;
  /// RMSE and R2, beside those of the mean rating.
  Evaluation evaluate(const Data& ratings) const;
  /// The columns `user`, `item` and `prediction`: for each user in `users`, the best `count` items
  /// that they have not rated. If `users` holds ratings by a new user, those are taken into
  /// account.
  Columns recommend(const Data& users, Index count = 10) const;

  std::string summary() const;
  /// What save() writes.
  const Archive& archive() const;
  const Runtime& runtime() const { return runtime_; }

 private:
  struct Contents;

  std::shared_ptr<const Contents> contents_;
  Runtime runtime_;
};

using AnyModel = std::variant<Model, Recommender>;

/// Whichever of the two the file holds.
AnyModel load_any(const std::filesystem::path& path, const Runtime& runtime = {});

}  // namespace dbn
