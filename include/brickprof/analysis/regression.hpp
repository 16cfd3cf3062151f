#pragma once
/// \file
/// The regression check: did a change make things slower, by more than the runs differ among themselves?

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <chrono>
#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/comparison.hpp>
#include <brickprof/analysis/detail/comparer.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1 {

/// Compares runs from before a change with runs from after it. Events are not looked at.
///
/// Five or more runs on each side, as many on both, are paired in their order: run the two binaries in turn,
/// and a machine that drifts affects both alike.
[[nodiscard]] inline comparison compare(std::span<const profile> before, std::span<const profile> after,
                                        const regression_options& options = {}) {
  return detail::regression::comparer{before, after, options}.finish();
}

/// One run a side, so the noise is unknown and only the threshold decides.
[[nodiscard]] inline comparison compare(const profile& before, const profile& after,
                                        const regression_options& options = {}) {
  return compare(std::span{&before, 1}, std::span{&after, 1}, options);
}

/// Compares a brick's mean call, nested bricks included, with a known duration. `step_name` means the steps,
/// and a brick that ran on a device is taken there. Empty if it never ran, or if `baseline` is not above 0.
[[nodiscard]] inline std::optional<time_change> compare(std::chrono::duration<double, std::nano> baseline,
                                                        std::span<const profile> runs, std::string_view brick,
                                                        const regression_options& options = {}) {
  std::vector<double> means;
  for (const profile& run : runs) {
    const timing* calls = brick == step_name ? &run.steps : nullptr;
    if (const brick_stats* found = run.find(brick)) calls = found->device.count > 0 ? &found->device : found;
    if (calls == nullptr || calls->count == 0 || run.clock_stopped) continue;
    means.push_back(detail::regression::time_each(calls->sum_ns, calls->count));
  }
  if (means.empty() || !std::isnormal(baseline.count()) || baseline.count() < 0) return std::nullopt;
  return detail::regression::judge_change({baseline.count()}, std::move(means),
                                          detail::regression::sampling::exact_baseline, options.threshold,
                                          options.false_alarms);
}

/// The same for one run, whose noise is unknown.
[[nodiscard]] inline std::optional<time_change> compare(std::chrono::duration<double, std::nano> baseline,
                                                        const profile& run, std::string_view brick,
                                                        const regression_options& options = {}) {
  return compare(baseline, std::span{&run, 1}, brick, options);
}

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
