#pragma once
/// \file
/// From a profile to a verdict, and to what is worth fixing first.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <utility>
#include <vector>

#include <brickprof/analysis/detail/inquiry.hpp>
#include <brickprof/analysis/detail/probe_checks.hpp>
#include <brickprof/analysis/detail/roofline.hpp>
#include <brickprof/analysis/detail/time_checks.hpp>
#include <brickprof/analysis/detail/verdict.hpp>
#include <brickprof/analysis/options.hpp>
#include <brickprof/analysis/result.hpp>

namespace brickprof::inline v1 {

namespace detail::checks {

/// Largest saving first; one finding for each kind and brick, and only the first few of each kind.
inline std::vector<finding> ranked(std::vector<finding> found, std::size_t most_per_kind) {
  sort_rows(found, [](const finding& a, const finding& b) {
    return a.saving_ns != b.saving_ns ? a.saving_ns > b.saving_ns : a.severity > b.severity;
  });
  std::vector<finding> kept;
  for (finding& next : found) {
    std::size_t of_kind = 0;
    bool repeats = false;
    for (const finding& earlier : kept) {
      if (earlier.kind != next.kind) continue;
      ++of_kind;
      repeats = repeats || earlier.brick == next.brick;
    }
    if (!repeats && of_kind < most_per_kind) kept.push_back(std::move(next));
  }
  return kept;
}

}  // namespace detail::checks

/// Judges only what was measured: a profile without events, histograms or probes gets fewer findings.
/// The time is linear in the events. A profile built by hand needs `put_in_order` first.
[[nodiscard]] inline analysis analyze(const profile& result, const analysis_options& options = {}) {
  namespace checks = detail::checks;
  checks::inquiry ask{result, options};
  if (result.clock_stopped) {
    ask.answer.verdict.evidence = "The clock never advanced, so the times mean nothing.";
    return std::move(ask.answer);
  }
  ask.answer.verdict = checks::judge(ask);
  checks::check_compilation(ask);
  checks::check_times(ask);
  checks::check_probes(ask);
  for (const brick_stats& brick : result.bricks) checks::place_on_roofline(ask, brick);
  ask.answer.findings = checks::ranked(std::move(ask.answer.findings), options.most_per_kind);
  return std::move(ask.answer);
}

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
