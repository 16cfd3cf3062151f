#pragma once
/// \file
/// Matches the bricks of one table, the whole run's or a tag value's, in two sides' runs, and judges each.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/comparison.hpp>
#include <brickprof/analysis/detail/t_test.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/profile/order.hpp>
#include <brickprof/profile/stats.hpp>

namespace brickprof::inline v1::detail::regression {

/// No time at all counts as 1 ns, which has a logarithm.
inline double time_each(std::uint64_t ns, std::uint64_t count) {
  return static_cast<double>(std::max<std::uint64_t>(ns, 1)) / static_cast<double>(count);
}

/// One brick in the runs of one side that called it.
struct brick_runs {
  struct run {
    const timing* calls;
    std::uint64_t steps;
    double all_ns;  ///< Of all the bricks beside it.
  };

  std::vector<run> runs;
  bool has_self_time = false;

  [[nodiscard]] double sum(std::uint64_t timing::* time) const {
    double ns = 0;
    for (const run& each : runs) ns += static_cast<double>(each.calls->*time);
    return ns;
  }

  /// The duration that some call reached in every run.
  [[nodiscard]] std::uint64_t usual_slowest_ns() const {
    std::uint64_t calmest = UINT64_MAX;
    for (const run& each : runs) calmest = std::min(calmest, each.calls->max_ns);
    return calmest;
  }

  /// A run's time, in which the slowest call counts for at most `cap_ns`.
  static std::uint64_t calm_ns(const timing& calls, std::uint64_t timing::* time, std::uint64_t cap_ns) {
    // In a parent the stall may be a child's, and among few calls it is no exception.
    const bool is_own = calls.*time == calls.sum_ns && calls.exact_extremes && calls.count >= 10;
    return saturating_sub(calls.*time, is_own ? saturating_sub(calls.max_ns, cap_ns) : 0);
  }

  /// One time for each run.
  [[nodiscard]] std::vector<double> times(std::uint64_t timing::* time, bool per_step,
                                          std::uint64_t cap_ns) const {
    std::vector<double> each_run;
    each_run.reserve(runs.size());
    for (const run& each : runs) {
      each_run.push_back(
          time_each(calm_ns(*each.calls, time, cap_ns), per_step ? each.steps : each.calls->count));
    }
    return each_run;
  }

  /// Its share of the median one of `all_runs` runs, so that a few preempted runs do not make it matter.
  [[nodiscard]] double share(std::uint64_t timing::* time, std::uint64_t cap_ns, std::size_t all_runs) const {
    if (runs.empty()) return 0;
    std::vector<double> shares;
    shares.reserve(runs.size());
    for (const run& each : runs)
      shares.push_back(real(calm_ns(*each.calls, time, cap_ns)) / std::max(each.all_ns, 1.0));
    std::sort(shares.begin(), shares.end());
    return std::min(1.0, shares[(shares.size() - 1) / 2] * real(runs.size()) / real(all_runs));
  }
};

/// A brick, or the steps, before and after.
struct row_runs {
  std::array<brick_runs, 2> sides;
  double share = 0;

  [[nodiscard]] bool is_on_both() const { return !sides[0].runs.empty() && !sides[1].runs.empty(); }

  /// Self time names the brick that changed and not its parents. A span has none, and is judged whole.
  [[nodiscard]] std::uint64_t timing::* time() const {
    return sides[0].has_self_time || sides[1].has_self_time ? &timing::self_ns : &timing::total_ns;
  }

  /// One preempted call can outweigh a whole run's, but what is slow in every run of a side must stay. Both
  /// sides share the cap: with one each, a side's luck would move all its runs and look like a change.
  [[nodiscard]] std::uint64_t stall_cap_ns() const {
    const std::uint64_t usual = std::max(sides[0].usual_slowest_ns(), sides[1].usual_slowest_ns());
    return saturating_add(usual, usual);
  }

  [[nodiscard]] std::vector<double> times(std::size_t side, bool per_step) const {
    return sides[side].times(time(), per_step, stall_cap_ns());
  }
};

/// Call `add` for each run, then `weigh`, and then the rest.
class table_comparer {
 public:
  /// `pairs` is the number of runs on each side if they are paired, and 0 if not.
  table_comparer(const regression_options& options, std::size_t pairs) : options_(options), pairs_(pairs) {}

  /// `table` must outlive this. If it has no steps of its own, its time is shared among the run's.
  void add(std::size_t side, const brick_table& table, std::uint64_t steps_of_run) {
    const std::uint64_t steps = table.steps.count > 0 ? table.steps.count : steps_of_run;
    if (!first_steps_) first_steps_ = steps;
    same_steps_ = same_steps_ && steps == *first_steps_;
    has_own_steps_ = has_own_steps_ && table.steps.count > 0;
    ++runs_[side];
    if (table.steps.count > 0) steps_.sides[side].runs.push_back({&table.steps, steps, 0});
    double all_ns = 0;
    for (const brick_stats& brick : table.bricks) all_ns += real(brick.self_ns) + real(brick.device.total_ns);
    for (const brick_stats& brick : table.bricks) {
      for (const bool on_a_device : {false, true}) {
        const timing& calls = on_a_device ? brick.device : brick;
        if (calls.count == 0) continue;
        brick_runs& row = bricks_[{brick.name, on_a_device}].sides[side];
        row.runs.push_back({&calls, steps, all_ns});
        row.has_self_time = row.has_self_time || calls.self_ns > 0;
      }
    }
  }

  /// Finds each brick's share, and returns how many bricks can raise an alarm.
  std::size_t weigh() {
    std::size_t judged = 0;
    for (auto& [key, row] : bricks_) {
      for (const std::size_t side : {0U, 1U})
        row.share = std::max(row.share, row.sides[side].share(row.time(), row.stall_cap_ns(), runs_[side]));
      judged += row.is_on_both() && !is_negligible(row) ? 1U : 0U;
    }
    return judged;
  }

  [[nodiscard]] bool is_on_both() const { return runs_[0] > 0 && runs_[1] > 0; }
  [[nodiscard]] bool has_steps() const { return steps_.is_on_both(); }
  [[nodiscard]] bool has_same_steps() const { return same_steps_; }

  /// `chance` is that of a false alarm, here and for each of `bricks`.
  [[nodiscard]] std::optional<time_change> step(double chance) const {
    if (!has_steps()) return std::nullopt;
    return change_of(steps_, false, {}, chance);
  }

  [[nodiscard]] std::vector<brick_change> bricks(double chance) const {
    const machine_drift drift = find_drift();
    const machine_drift none;
    std::vector<brick_change> changes;
    for (const auto& [key, row] : bricks_) {
      if (!row.is_on_both()) continue;
      const machine_drift& felt = key.second ? none : drift;
      brick_change brick{
          std::string{key.first}, key.second, row.share, change_of(row, false, felt, chance), {}};
      if (belongs_to_steps(row)) brick.per_step = change_of(row, true, felt, chance);
      if (is_negligible(row)) {
        brick.per_call.outcome = change_outcome::negligible;
        if (brick.per_step) brick.per_step->outcome = change_outcome::negligible;
      }
      changes.push_back(std::move(brick));
    }
    sort_rows(changes, [](const brick_change& a, const brick_change& b) {
      const auto rank = [](const brick_change& brick) {
        const double change = brick.judged().change;
        return std::pair{brick.judged().outcome, -brick.share * std::abs(change) / std::max(1.0, 1 + change)};
      };
      return rank(a) < rank(b);
    });
    return changes;
  }

  /// The bricks that only this side has.
  [[nodiscard]] std::vector<lone_brick> lone_bricks(std::size_t side) const {
    std::vector<lone_brick> lone;
    for (const auto& [key, row] : bricks_) {
      if (!row.sides[1 - side].runs.empty()) continue;
      const double per_call_ns = row.sides[side].sum(row.time()) / row.sides[side].sum(&timing::count);
      lone.push_back({std::string{key.first}, key.second, per_call_ns, row.share});
    }
    sort_rows(lone, [](const lone_brick& a, const lone_brick& b) { return a.share > b.share; });
    return lone;
  }

 private:
  /// How the median host brick moved.
  struct machine_drift {
    std::vector<double> ratios;  ///< After over before, for each pair of runs. Empty with too few bricks.
    double shift = 0;            ///< The logarithm of their trimmed mean.

    /// If the others went further the opposite way than a brick whose logarithm moved by `own`, the likelier
    /// story is that they changed and it did not.
    [[nodiscard]] bool may_be_the_machine(double own) const { return (own + shift) * own > 0; }
  };

  [[nodiscard]] bool is_negligible(const row_runs& row) const { return row.share < options_.least_share; }

  /// Loading a model is no dearer in a run with fewer steps, though its time per step is. Nor is a prefill.
  [[nodiscard]] bool belongs_to_steps(const row_runs& row) const {
    for (const brick_runs& side : row.sides) {
      for (const brick_runs::run& each : side.runs) {
        if (each.steps == 0 || (!same_steps_ && (!has_own_steps_ || each.calls->count < each.steps)))
          return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool is_paired(const row_runs& row) const {
    return row.sides[0].runs.size() == pairs_ && row.sides[1].runs.size() == pairs_;
  }

  [[nodiscard]] machine_drift find_drift() const {
    std::vector<std::vector<double>> pairs(pairs_);
    for (const auto& [key, row] : bricks_) {
      if (key.second || !is_paired(row) || is_negligible(row)) continue;
      // Beside bricks that were made faster an untouched one looks slower, so a hint of a gain bars them.
      if (change_of(row, false, {}, options_.false_alarms).outcome == change_outcome::faster) continue;
      const std::vector<double> before = row.times(0, false);
      const std::vector<double> after = row.times(1, false);
      for (std::size_t at = 0; at < pairs_; ++at) pairs[at].push_back(after[at] / before[at]);
    }
    machine_drift drift;
    if (pairs.empty() || pairs.front().size() < 3) return drift;
    for (std::vector<double>& pair : pairs) {
      std::sort(pair.begin(), pair.end());
      drift.ratios.push_back(std::sqrt(pair[pair.size() / 2] * pair[(pair.size() - 1) / 2]));
    }
    drift.shift = std::log1p(judge_change({1}, drift.ratios, sampling::exact_baseline, 0, 0.5).change);
    return drift;
  }

  [[nodiscard]] time_change change_of(const row_runs& row, bool per_step, const machine_drift& drift,
                                      double chance) const {
    std::vector<double> before = row.times(0, per_step);
    const std::vector<double> after = row.times(1, per_step);
    const sampling runs = is_paired(row) ? sampling::paired : sampling::independent;
    const bool has_two_tests = runs == sampling::paired && !drift.ratios.empty();
    if (has_two_tests) chance /= 2;
    time_change change = judge_change(before, after, runs, options_.threshold, chance);
    if (!has_two_tests || change.outcome != change_outcome::inconclusive ||
        !drift.may_be_the_machine(std::log1p(change.change))) {
      return change;
    }

    // A machine whose speed jumps between runs moves all bricks. One that moved against the rest did change.
    for (std::size_t at = 0; at < before.size(); ++at) before[at] *= drift.ratios[at];
    const time_change alone = judge_change(before, after, runs, options_.threshold, chance);
    if (alone.outcome == (change.change > 0 ? change_outcome::slower : change_outcome::faster)) {
      change.outcome = alone.outcome;
      change.noise = alone.noise;
      change.is_noisy = alone.is_noisy;
    }
    return change;
  }

  const regression_options& options_;
  std::size_t pairs_;
  std::map<std::pair<std::string_view, bool>, row_runs> bricks_;
  row_runs steps_;
  std::array<std::size_t, 2> runs_{};
  std::optional<std::uint64_t> first_steps_;
  bool same_steps_ = true;
  bool has_own_steps_ = true;
};

}  // namespace brickprof::inline v1::detail::regression
