#include <dbn/train/checkpoint.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <dbn/base/error.hpp>
#include <dbn/store/archive.hpp>

namespace dbn {
namespace {

constexpr std::chrono::seconds least_interval(5);
constexpr int work_per_write = 50;

}  // namespace

Checkpoint::Checkpoint(std::filesystem::path path, std::function<std::string()> fingerprint)
    : path_(std::move(path)),
      make_fingerprint_(std::move(fingerprint)),
      next_write_(Clock::now() + least_interval) {}

const std::string& Checkpoint::fingerprint() {
  if (fingerprint_.empty()) fingerprint_ = make_fingerprint_();
  return fingerprint_;
}

void Checkpoint::resume() {
  Archive archive = load_archive(path_);
  if (archive.texts["fingerprint"] != fingerprint()) {
    throw InputError(fmt::format(
        "{} is from a run with other data, settings or precision; repeat that run's command, or "
        "start again without --resume",
        path_.string()));
  }
  stopped_in_ = archive.texts["running"];
  snapshot_ = {archive.texts["position"], unnest(archive.tensors, "|")};
  for (auto& [name, tensor] : archive.tensors) {
    const std::size_t bar = name.find('|');
    done_[name.substr(0, bar)][name.substr(bar + 1)] = std::move(tensor);
  }
}

Tensors Checkpoint::step(const std::string& name, FunctionRef<Tensors()> compute) {
  const std::string path = running_ + name + '>';
  if (const auto found = done_.find(path); found != done_.end()) return found->second;
  const std::string outer = std::exchange(running_, path);
  Tensors result = compute();
  running_ = outer;
  std::erase_if(done_, [&](const auto& inner) { return inner.first.starts_with(path); });
  if (enabled()) done_[path] = result;
  return result;
}

std::optional<Snapshot> Checkpoint::take_snapshot() {
  return running_ == stopped_in_ ? std::exchange(snapshot_, std::nullopt) : std::nullopt;
}

void Checkpoint::write(Snapshot snapshot) {
  const Clock::time_point start = Clock::now();
  next_write_ = start + 12 * least_interval;  // holds if the write fails
  Archive archive{.texts = {{"fingerprint", fingerprint()},
                            {"running", running_},
                            {"position", std::move(snapshot.position)}}};
  nest(archive.tensors, "|", std::move(snapshot.tensors));
  for (const auto& [step, result] : done_) nest(archive.tensors, step + '|', result);
  save_archive(archive, path_);
  const Clock::time_point end = Clock::now();
  next_write_ = end + std::max<Clock::duration>(least_interval, work_per_write * (end - start));
}

}  // namespace dbn
