#pragma once
/// \file
/// The bodies of regression.hpp.

#include <chrono>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/detail/comparer.hpp>
#include <brickprof/analysis/regression.hpp>
#include <brickprof/detail/finite.hpp>

namespace brickprof::inline v1 {

BRICKPROF_DETAIL_API comparison compare(std::span<const profile> before, std::span<const profile> after,
                                        const regression_options& options) {
  return detail::regression::comparer{before, after, options}.finish();
}

BRICKPROF_DETAIL_API comparison compare(const profile& before, const profile& after,
                                        const regression_options& options) {
  return compare(std::span{&before, 1}, std::span{&after, 1}, options);
}

BRICKPROF_DETAIL_API std::optional<time_change> compare(std::chrono::duration<double, std::nano> baseline,
                                                        std::span<const profile> runs, std::string_view brick,
                                                        const regression_options& options) {
  std::vector<double> means;
  for (const profile& run : runs) {
    const timing* calls = brick == step_name ? &run.steps : nullptr;
    if (const brick_stats* found = run.find(brick)) calls = found->device.count > 0 ? &found->device : found;
    if (calls == nullptr || calls->count == 0 || run.clock_stopped) continue;
    means.push_back(detail::regression::time_each(calls->sum_ns, calls->count));
  }
  if (means.empty() || !detail::is_finite(baseline.count()) || baseline.count() <= 0) return std::nullopt;
  return detail::regression::judge_change({baseline.count()}, std::move(means),
                                          detail::regression::sampling::exact_baseline, options.threshold,
                                          options.false_alarms);
}

BRICKPROF_DETAIL_API std::optional<time_change> compare(std::chrono::duration<double, std::nano> baseline,
                                                        const profile& run, std::string_view brick,
                                                        const regression_options& options) {
  return compare(baseline, std::span{&run, 1}, brick, options);
}

}  // namespace brickprof::inline v1
