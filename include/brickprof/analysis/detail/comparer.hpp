#pragma once
/// \file
/// Matches the bricks of two sides' runs, and judges each.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/comparison.hpp>
#include <brickprof/analysis/detail/t_test.hpp>
#include <brickprof/profile/order.hpp>
#include <brickprof/profile/profile.hpp>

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

  /// One time for each run, whose slowest call counts for at most `cap_ns`.
  [[nodiscard]] std::vector<double> times(std::uint64_t timing::* time, bool per_step,
                                          std::uint64_t cap_ns) const {
    std::vector<double> each_run;
    each_run.reserve(runs.size());
    for (const auto& [calls, steps] : runs) {
      // In a parent the stall may be a child's, and among few calls it is no exception.
      const bool is_own = calls->*time == calls->sum_ns && calls->exact_extremes && calls->count >= 10;
      const std::uint64_t stall = is_own ? saturating_sub(calls->max_ns, cap_ns) : 0;
      each_run.push_back(time_each(saturating_sub(calls->*time, stall), per_step ? steps : calls->count));
    }
    return each_run;
  }
};

class comparer {
 public:
  comparer(std::span<const profile> before, std::span<const profile> after, const regression_options& options)
      : options_(options) {
    result_.runs_before = before.size();
    result_.runs_after = after.size();
    result_.threshold = options.threshold;
    if (before.size() == 1 && after.size() == 1) {
      note(
          "With one run a side the noise cannot be known, and runs of one binary often differ by more than "
          "10%. Give several runs a side, alternating.");
    }
    gather(before, 0);
    gather(after, 1);
  }

  comparison finish() && {
    // The chance of a false alarm is shared out among the rows that can raise one.
    double judged = both_have(steps_) ? 1 : 0;
    for (const auto& [key, row] : bricks_) judged += both_have(row) && !negligible(row) ? 1 : 0;
    chance_ = options_.false_alarms / std::max(judged, 1.0);
    drift_ = machine_drift();

    if (both_have(steps_)) result_.step = change_of(steps_, &timing::total_ns, false, false);
    for (const auto& [key, row] : bricks_) add_row(key.first, key.second, row);
    sort_rows(result_.bricks, [](const brick_change& a, const brick_change& b) {
      const auto rank = [](const brick_change& brick) {
        const double change = brick.judged().change;
        return std::pair{brick.judged().outcome, -brick.share * std::abs(change) / std::max(1.0, 1 + change)};
      };
      return rank(a) < rank(b);
    });
    for (std::vector<lone_brick>* list : {&result_.added, &result_.vanished}) {
      sort_rows(*list, [](const lone_brick& a, const lone_brick& b) { return a.share > b.share; });
    }
    if (!same_steps_) note("The runs took different numbers of steps, and may have done different work.");
    if (!result_.comparable())
      note("The two sides have no brick or step in common, so nothing was compared.");
    return std::move(result_);
  }

 private:
  using sides = std::array<brick_runs, 2>;

  static bool both_have(const sides& row) { return !row[0].runs.empty() && !row[1].runs.empty(); }

  /// Self time names the brick that changed and not its parents. A span has none, and is judged whole.
  static std::uint64_t timing::* time_of(const sides& row) {
    return row[0].has_self_time || row[1].has_self_time ? &timing::self_ns : &timing::total_ns;
  }

  /// One preempted call can outweigh a whole run's, but what is slow in every run of a side must stay. Both
  /// sides share the cap: with one each, a side's luck would move all its runs and look like a change.
  static std::uint64_t stall_cap_ns(const sides& row) {
    const std::uint64_t usual = std::max(row[0].usual_slowest_ns(), row[1].usual_slowest_ns());
    return saturating_add(usual, usual);
  }

  void note(std::string sentence) {
    if (std::find(result_.notes.begin(), result_.notes.end(), sentence) == result_.notes.end())
      result_.notes.push_back(std::move(sentence));
  }

  void gather(std::span<const profile> runs, std::size_t side) {
    for (const profile& run : runs) {
      if (run.clock_stopped) {
        note("A run whose clock never advanced was left out.");
        continue;
      }
      if (first_ == nullptr) first_ = &run;
      if (run.clock != first_->clock) note("The runs used different clocks.");
      if (run.sampling) note("A run was sampled, so its bricks' times are estimates.");
      if (!run.losses.empty()) note("A run dropped data, so some of its bricks may be incomplete.");
      same_steps_ = same_steps_ && run.steps.count == first_->steps.count;
      if (run.steps.count > 0) steps_[side].runs.push_back({&run.steps, run.steps.count});
      for (const brick_stats& brick : run.bricks) {
        for (const bool on_a_device : {false, true}) {
          const timing& calls = on_a_device ? brick.device : brick;
          if (calls.count == 0) continue;
          brick_runs& row = bricks_[{brick.name, on_a_device}][side];
          row.runs.push_back({&calls, run.steps.count});
          row.has_self_time = row.has_self_time || calls.self_ns > 0;
          all_ns_[side] += static_cast<double>(on_a_device ? calls.total_ns : calls.self_ns);
        }
      }
    }
  }

  [[nodiscard]] double share_of(const sides& row) const {
    const auto on = [&](std::size_t side) {
      return row[side].sum(time_of(row)) / std::max(all_ns_[side], 1.0);
    };
    return std::min(1.0, std::max(on(0), on(1)));
  }

  [[nodiscard]] bool negligible(const sides& row) const { return share_of(row) < options_.least_share; }

  /// Loading a model is no dearer in a run with fewer steps, though its time per step is.
  [[nodiscard]] bool belongs_to_steps(const sides& row) const {
    for (const brick_runs& side : row) {
      for (const auto& [calls, steps] : side.runs) {
        if (steps == 0 || (!same_steps_ && calls->count < steps)) return false;
      }
    }
    return true;
  }

  /// Pairing halves the degrees of freedom, which a few runs cannot spare.
  [[nodiscard]] bool is_paired(const sides& row) const {
    const std::size_t runs = result_.runs_before;
    return runs >= 5 && runs == result_.runs_after && row[0].runs.size() == runs &&
           row[1].runs.size() == runs;
  }

  /// For each pair of runs, the median host brick's time after over before. Empty with too few bricks.
  [[nodiscard]] std::vector<double> machine_drift() const {
    std::vector<std::vector<double>> ratios(result_.runs_before);
    for (const auto& [key, row] : bricks_) {
      if (key.second || !is_paired(row) || negligible(row)) continue;
      const std::vector<double> before = row[0].times(time_of(row), false, stall_cap_ns(row));
      const std::vector<double> after = row[1].times(time_of(row), false, stall_cap_ns(row));
      for (std::size_t at = 0; at < ratios.size(); ++at) ratios[at].push_back(after[at] / before[at]);
    }
    std::vector<double> drift;
    for (std::vector<double>& pair : ratios) {
      if (pair.size() < 3) break;
      std::sort(pair.begin(), pair.end());
      drift.push_back(std::sqrt(pair[pair.size() / 2] * pair[(pair.size() - 1) / 2]));
    }
    return drift;
  }

  [[nodiscard]] time_change change_of(const sides& row, std::uint64_t timing::* time, bool per_step,
                                      bool is_host_brick) const {
    std::vector<double> before = row[0].times(time, per_step, stall_cap_ns(row));
    const std::vector<double> after = row[1].times(time, per_step, stall_cap_ns(row));
    const sampling runs = is_paired(row) ? sampling::paired : sampling::independent;
    const bool has_two_tests = is_host_brick && runs == sampling::paired && !drift_.empty();
    const double chance = has_two_tests ? chance_ / 2 : chance_;
    time_change change = judge_change(before, after, runs, options_.threshold, chance);
    if (!has_two_tests || change.outcome != change_outcome::inconclusive) return change;

    // A machine whose speed jumps between runs moves all bricks. One that moved against the rest did change.
    for (std::size_t at = 0; at < before.size(); ++at) before[at] *= drift_[at];
    const time_change alone = judge_change(before, after, runs, options_.threshold, chance);
    if (alone.outcome == (change.change > 0 ? change_outcome::slower : change_outcome::faster)) {
      change.outcome = alone.outcome;
      change.noise = alone.noise;
    }
    return change;
  }

  void add_row(std::string_view name, bool on_a_device, const sides& row) {
    const auto time = time_of(row);
    if (!both_have(row)) {
      const bool is_new = row[0].runs.empty();
      const brick_runs& side = row[is_new ? 1 : 0];
      (is_new ? result_.added : result_.vanished)
          .push_back(
              {std::string{name}, on_a_device, side.sum(time) / side.sum(&timing::count), share_of(row)});
      return;
    }
    brick_change brick{
        std::string{name}, on_a_device, share_of(row), change_of(row, time, false, !on_a_device), {}};
    if (belongs_to_steps(row)) brick.per_step = change_of(row, time, true, !on_a_device);
    if (negligible(row)) {
      brick.per_call.outcome = change_outcome::negligible;
      if (brick.per_step) brick.per_step->outcome = change_outcome::negligible;
    }
    result_.bricks.push_back(std::move(brick));
  }

  const regression_options& options_;
  comparison result_;
  std::map<std::pair<std::string_view, bool>, sides> bricks_;
  sides steps_;
  std::vector<double> drift_;
  std::array<double, 2> all_ns_{};
  const profile* first_ = nullptr;
  bool same_steps_ = true;
  double chance_ = 0;
};

}  // namespace brickprof::inline v1::detail::regression
