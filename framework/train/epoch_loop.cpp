#include <dbn/train/epoch_loop.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/train/progress_meter.hpp>

namespace dbn {
namespace {

constexpr Index most_automatic_updates = 200'000;
constexpr Index most_retries = 4;
constexpr double retry_rate_share = 0.25;

// A loss this many times the first one has diverged: at any time, and at the end.
constexpr double wild_loss = 1e4;
constexpr double failed_loss = 10;

struct Diverged {
  Index epoch;
  const char* how = "diverged in";
};

// With the learner's tensors, all that a resumed run needs.
struct State {
  Index retries = 0;
  Index updates = 0;
  double first_loss = 0;
  double loss_sum = 0;  // over this epoch's measured rows
  Index measured_rows = 0;
  Tensors curves;
  Tensors best;

  Snapshot with(Tensors learner) const {
    Snapshot snapshot{
        fmt::format("{} {} {} {} {}", retries, updates, first_loss, loss_sum, measured_rows), {}};
    nest(snapshot.tensors, "learner/", std::move(learner));
    nest(snapshot.tensors, "curves/", curves);
    nest(snapshot.tensors, "best/", best);
    return snapshot;
  }

  /// Returns the learner's tensors.
  Tensors restore(Snapshot snapshot) {
    std::istringstream numbers(snapshot.position);
    numbers.imbue(std::locale::classic());
    numbers >> retries >> updates >> first_loss >> loss_sum >> measured_rows;
    curves = unnest(snapshot.tensors, "curves/");
    best = unnest(snapshot.tensors, "best/");
    return unnest(snapshot.tensors, "learner/");
  }

  const std::vector<float>& record(const std::string& curve, double value) {
    Tensor& tensor = curves[curve];
    tensor.values.push_back(static_cast<float>(value));
    tensor.rows = 1;
    ++tensor.columns;
    return tensor.values;
  }
};

double rate_of(const Plan& plan, const State& state) {
  return plan.learning.rate.value_or(plan.automatic_rate) *
         std::pow(retry_rate_share, state.retries);
}

// Systematic resampling: even steps, from a random start, along the weights laid end to end.
std::vector<Index> drawn_by_weight(std::span<const Index> rows, std::span<const float> weights,
                                   RandomKey key) {
  double step = 0;
  for (const Index row : rows) step += weights[row];
  step /= rows.size();
  double ahead = step * key.bits() / 0x1p64;
  std::vector<Index> drawn;
  for (const Index row : rows) {
    ahead -= weights[row];
    while (ahead < 0) {
      drawn.push_back(row);
      ahead += step;
    }
  }
  drawn.resize(rows.size(), rows.back());  // against rounding
  return drawn;
}

// One attempt at one rate.
class Attempt {
 public:
  Attempt(const Plan& plan, std::span<const Index> rows, Learner& learner, State& state,
          RandomKey key, const Monitor& monitor)
      : plan_(plan), rows_(rows), learner_(learner), state_(state), key_(key), monitor_(monitor) {
    progress_.epochs = plan.stop_after.value_or(*plan.learning.epochs);
  }

  Tensors run() {
    while (!progress_.phase_done && state_.updates < progress_.epochs * batches_) run_epoch();
    Tensors result = state_.best.empty() ? learner_.save(Saving::model) : std::move(state_.best);
    const bool may_retry = !plan_.learning.rate && state_.retries < most_retries;
    if (!all_finite(result)) throw Diverged{progress_.epoch};
    if (may_retry && plan_.ruined && team_.any(plan_.ruined(result)))
      throw Diverged{progress_.epoch, "left most units stuck by"};
    nest(result, plan_.curves, std::move(state_.curves));
    return result;
  }

 private:
  void run_epoch() {
    progress_.epoch = state_.updates / batches_ + 1;
    progress_.epoch_done = false;
    order_.assign(rows_.begin(), rows_.end());
    if (!plan_.row_weights.empty()) {
      order_ = drawn_by_weight(rows_, plan_.row_weights, key_ / "weights" / progress_.epoch);
    }
    (key_ / "order" / progress_.epoch).shuffle(order_);
    do {
      // Before an update, not after: the end of an epoch is never cut in two.
      if (in_step_) attend_to_monitor();
      run_update();
    } while (state_.updates % batches_ != 0);
    finish_epoch();
  }

  void run_update() {
    // The larger batches come first, so that shapes change twice an epoch at most.
    const Index batch = state_.updates % batches_;
    const Index least = std::ssize(rows_) / batches_, larger = std::ssize(rows_) % batches_;
    const auto rows = std::span(order_).subspan(batch * least + std::min(batch, larger),
                                                least + (batch < larger ? 1 : 0));
    std::ranges::sort(rows, {}, [](Index row) { return Team::place(row); });
    const auto own = std::ranges::equal_range(rows, team_.rank(), {},
                                              [&](Index row) { return team_.holder(row); });
    const Index every = team_.size() > 1 ? plan_.learning.average_every : 0;
    in_step_ = every == 0 || (batch + 1) % every == 0 || batch + 1 == batches_;

    const double done = 1.0 * state_.updates / (*plan_.learning.epochs * batches_);
    Update update{step(every == 0 ? std::ssize(rows) : std::max<Index>(std::ssize(own), 1), done),
                  (key_ / "update" / state_.updates).from_row(own.begin() - rows.begin()),
                  batch % plan_.measure_every == 0, done};
    if (team_.size() > 1 && in_step_)
      (every == 0 ? update.step.exchange.gradients : update.step.exchange.values) = &team_;
    // A process without a row still has to make every call that the others make.
    update.step.exchange.idle = own.empty();
    const double loss = learner_.learn(own.empty() ? rows.first(1) : std::span(own), update);
    if (update.measured && !own.empty()) {
      unshared_loss_[0] += loss;
      unshared_loss_[1] += own.size();
    }
    if (in_step_) share_loss();
    ++state_.updates;
    meter_.count(std::ssize(rows));
    if (meter_.due()) report();
  }

  void share_loss() {
    team_.sum(unshared_loss_);
    const auto [loss, rows] = std::exchange(unshared_loss_, {});
    if (rows == 0) return;
    if (state_.measured_rows == 0 && state_.updates < batches_) state_.first_loss = loss / rows;
    state_.loss_sum += loss;
    state_.measured_rows += std::lround(rows);
    progress_.loss = state_.loss_sum / state_.measured_rows;
    check_loss(wild_loss);
  }

  Step step(Index rows, double done) const {
    const LearningSettings& settings = plan_.learning;
    const bool warming = settings.optimizer == Optimizer::sgd && done < plan_.momentum_warmup;
    return {
        .optimizer = settings.optimizer,
        .rate = static_cast<float>(rate_of(plan_, state_) * rate_share(settings.schedule, done)),
        .momentum = static_cast<float>(std::min(settings.momentum, warming ? 0.5 : 1.0)),
        .decay = static_cast<float>(settings.weight_decay),
        .gradient_scale = 1.0F / rows,
        .number = state_.updates,
        .l1_decay = static_cast<float>(settings.l1_decay)};
  }

  void check_loss(double most_times_first) const {
    if (!(progress_.loss <= most_times_first * std::max(state_.first_loss, 1.0))) {
      throw Diverged{progress_.epoch};
    }
  }

  void finish_epoch() {
    progress_.loss = state_.loss_sum / state_.measured_rows;
    state_.record("loss", progress_.loss);
    state_.loss_sum = 0;
    state_.measured_rows = 0;
    progress_.epoch_done = true;
    progress_.phase_done = progress_.epoch == progress_.epochs;
    if (const std::optional<Validation> validation = learner_.validate())
      judge(of_team(*validation));
    if (progress_.phase_done) check_loss(failed_loss);
    report();
  }

  Validation of_team(const Validation& own) const {
    std::array sums{own.loss * own.weight, own.shown * own.weight, own.weight};
    if (own.weight == 0) sums = {};
    team_.sum(sums);
    return {sums[0] / sums[2], sums[1] / sums[2]};
  }

  void judge(const Validation& validation) {
    if (!std::isfinite(static_cast<float>(validation.loss))) throw Diverged{progress_.epoch};
    progress_.validation = validation.shown;
    state_.record("validation", validation.shown);
    const std::vector<float>& losses = state_.record("validation_loss", validation.loss);
    const Index epochs_since_best = losses.end() - std::ranges::min_element(losses) - 1;
    if (plan_.keep_best && epochs_since_best == 0) state_.best = learner_.save(Saving::model);
    if (plan_.patience && epochs_since_best >= *plan_.patience) progress_.phase_done = true;
  }

  void report() {
    const double epochs_left = progress_.epochs - static_cast<double>(state_.updates) / batches_;
    meter_.report(progress_, epochs_left * std::ssize(rows_));
  }

  void attend_to_monitor() {
    std::array wishes{monitor_.observer.stop_requested() ? 1.0 : 0.0,
                      team_.leads() && monitor_.checkpoint.due() ? 1.0 : 0.0};
    team_.sum(wishes);
    const auto [stop, due] = wishes;
    if (stop > 0) {
      if (monitor_.checkpoint.enabled()) write_checkpoint();
      team_.any(true);  // none may leave before it is written
      throw Interrupted("training was stopped");
    }
    if (due == 0) return;
    try {
      write_checkpoint();
    } catch (const Error& error) {
      monitor_.observer.warn(fmt::format("training goes on with no checkpoint: {}", error.what()));
    }
  }

  void write_checkpoint() {
    Snapshot snapshot = state_.with(learner_.save(Saving::checkpoint));
    if (team_.any(!all_finite(snapshot.tensors))) throw Diverged{progress_.epoch};
    if (team_.leads()) monitor_.checkpoint.write(std::move(snapshot));
  }

  const Plan& plan_;
  std::span<const Index> rows_;
  Learner& learner_;
  State& state_;
  RandomKey key_;
  const Monitor& monitor_;
  Team& team_ = monitor_.team;
  bool in_step_ = true;                    // whether all processes have the same weights
  std::array<double, 2> unshared_loss_{};  // its sum and its rows, since they last had
  Index batches_ = divide_up(std::ssize(rows_), *plan_.learning.batch);
  Progress progress_ = plan_.labels;
  ProgressMeter meter_{monitor_.observer};
  std::vector<Index> order_;
};

}  // namespace

LearningSettings with_length(LearningSettings settings, Index rows, Index usual_epochs,
                             Index least_updates) {
  if (!settings.batch) settings.batch = std::clamp<Index>(rows / 20, 32, 100);
  const Index batches = divide_up(rows, *settings.batch);
  const Index updates = std::clamp(usual_epochs * batches, least_updates, most_automatic_updates);
  if (!settings.epochs) settings.epochs = divide_up(settings.updates.value_or(updates), batches);
  return settings;
}

Tensors run_epochs(const Plan& plan, std::span<const Index> rows, const Tensors& start,
                   MakeLearner make_learner, RandomKey key, const Monitor& monitor) {
  State state;
  std::unique_ptr<Learner> learner;
  if (std::optional<Snapshot> snapshot = monitor.checkpoint.take_snapshot()) {
    learner = make_learner(state.restore(std::move(*snapshot)));
  }
  for (;;) {
    try {
      if (!learner) learner = make_learner(start);
      return Attempt(plan, rows, *learner, state, key, monitor).run();
    } catch (const Diverged& diverged) {
      const std::string fault =
          fmt::format("training of {} {} epoch {}, with {}.rate {:.3g}",
                      plan.labels.layer.empty() ? "the net" : "layer " + quote(plan.labels.layer),
                      diverged.how, diverged.epoch, plan.section, rate_of(plan, state));
      if (plan.learning.rate) throw Error(fault + "; lower the rate, or leave it out");
      if (state.retries == most_retries)
        throw Error(fault + "; try scaled inputs, or bounded hidden units");
      state = {.retries = state.retries + 1};
      learner.reset();
      monitor.observer.warn(
          fmt::format("{}; starting again at {:.3g}", fault, rate_of(plan, state)));
    }
  }
}

}  // namespace dbn
