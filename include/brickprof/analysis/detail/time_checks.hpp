#pragma once
/// \file
/// Findings from how much time bricks take.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/detail/context.hpp>

namespace brickprof::inline v1::detail::checks {

/// `ns` of `all_ns` stands out among `bricks` bricks: an even split has no hotspot, however few share it.
inline bool stands_out(const check_context& context, double ns, double all_ns, std::size_t bricks) {
  return bricks > 1 && ns * real(bricks - 1) >= context.options.hotspot_ratio * (all_ns - ns);
}

inline std::string_view hotspot_advice(const timing& calls) {
  if (real(calls.self_ns) < 0.9 * real(calls.total_ns)) {
    return "This time is outside its nested bricks: give that part scopes of its own.";
  }
  return calls.count == 1 ? "It runs once: if it is set-up, cache its result, or reset the profiler after it."
                          : "Speed this brick up, or call it less: a gain here counts for most.";
}

/// Reports the bricks that take much of the time: as frequent if their calls are many and short.
/// Each share is that of the brick's row in the report.
inline void check_hotspots(check_context& context, bool on_a_device) {
  const brick_table& table =
      on_a_device ? static_cast<const brick_table&>(context.run) : context.result.main_bricks;
  const auto time_of = [&](const brick_stats& brick) {
    return on_a_device ? brick.device.total_ns : brick.self_ns;
  };
  std::uint64_t all_ns = 0;
  std::size_t bricks = 0;
  for (const brick_stats& brick : table.bricks) {
    all_ns = saturating_add(all_ns, time_of(brick));
    if ((on_a_device ? brick.device.count : brick.count) > 0) ++bricks;
  }
  for (const brick_stats& brick : table.bricks) {
    const timing& calls = on_a_device ? brick.device : brick;
    const double ns = real(time_of(brick));
    const brick_stats& all = context.whole(brick);
    double saving =
        on_a_device ? context.device_saving(all, ns) : context.host_saving(all, real(all.self_ns));
    if (!on_a_device && context.result.of_stepping_threads)
      saving = std::min(saving, context.at_once.of(all).leading_ns);
    if (calls.count == 0 || context.share(saving) < context.options.hotspot_share) continue;
    if (context.waits(brick) || !stands_out(context, ns, real(all_ns), bricks)) continue;
    // A slow first call, or time off the CPU, is the better account of such a brick.
    if (!on_a_device && (context.has_reported(finding_kind::slow_first_call, brick.name, 0.8 * saving) ||
                         context.has_reported(finding_kind::waiting, brick.name, 0.5 * saving)))
      continue;
    const double each = ns / real(calls.count);
    const bool frequent = context.per_rank(brick, calls.count) >= real(context.options.frequent_calls) &&
                          each < context.options.frequent_call_ns;
    context.report(
        frequent ? finding_kind::frequent : finding_kind::hotspot, brick.name, saving,
        concat({time_text(ns), on_a_device ? " of device time, " : " of self time, ",
                share_text(time_of(brick), all_ns), " of all, in ", count_text(calls.count),
                calls.count == 1 ? " call." : concat({" calls of ", time_text(each), "."})}),
        frequent ? "Batch these calls, or fuse them with their neighbours, so that fewer do the same work."
                 : hotspot_advice(calls));
  }
}

/// A brick that runs now and then, and costs more than a whole step when it does.
inline void check_expensive(check_context& context, const brick_stats& brick, double step_ns) {
  const double each = real(brick.self_ns) / real(brick.count);
  if (brick.count < 2 || brick.count * 4 > context.run.steps.count || step_ns <= 0) return;
  if (each < context.options.expensive_steps * step_ns) return;
  // Once on each of several threads is start-up work, or a worker's whole life.
  if (brick.count <= context.at_once.on_threads(brick.name).size()) return;
  context.report(
      finding_kind::expensive, brick.name, context.host_saving(brick, real(brick.self_ns)),
      concat({"Each of its ", count_text(brick.count), " calls takes ", time_text(each), ", as long as ",
              readable_text(each / step_ns), " typical steps of ", time_text(step_ns), "."}),
      "Spread this work over steps, or move it to another thread: a step that meets it is late.");
}

inline void check_overhead(check_context& context, const brick_stats& brick) {
  if (!context.run.overhead || brick.count < 2) return;
  const double cost = context.run.overhead->per_scope_ns;
  if (!(cost > 0) || cost < context.options.overhead_rate * brick.mean_ns()) return;
  const double once = brick.self_ns == 0 ? 1 : context.at_once.of(brick).host_ns / real(brick.self_ns);
  context.report(finding_kind::profiler_overhead, brick.name,
                 context.host_saving(cost * real(brick.timed_count()) * once),
                 concat({"A call takes ", time_text(brick.mean_ns()), " and its scope costs ",
                         time_text(cost), ", ", count_text(brick.timed_count()), " times."}),
                 "Put one scope around the loop, or leave this category out with without<>: these times are "
                 "largely the profiler's.");
}

inline void check_compilation(check_context& context) {
  const brick_table& main = context.result.main_bricks;
  double compiling = 0;
  const brick_stats* largest = nullptr;
  for (const brick_stats& brick : main.bricks) {
    if (!in_categories(context.options.compilation_categories, brick)) continue;
    compiling += real(brick.self_ns);
    if (largest == nullptr) largest = &brick;
  }
  const double rest = real(std::max(main.self_ns(), context.result.basis_ns)) - compiling;
  if (largest == nullptr || compiling <= context.options.compilation_ratio * rest) return;
  context.report(
      finding_kind::compilation, largest->name, context.main_saving(compiling),
      concat({"Compilation took ", time_text(compiling), ", and everything else ", time_text(rest), "."}),
      "Cache what is compiled between runs, compile ahead of time, or pad inputs to fewer shapes.");
}

/// Needs the findings on first calls and on waiting.
inline void check_times(check_context& context) {
  check_compilation(context);
  const double step_ns = context.run.steps.quantile_ns(0.5).value_or(context.run.steps.mean_ns());
  for (const brick_stats& brick : context.run.bricks) {
    if (brick.count == 0 || context.is_start_up(brick)) continue;
    check_overhead(context, brick);
    if (!context.waits(brick)) check_expensive(context, brick, step_ns);
  }
  for (const bool on_a_device : {true, false}) check_hotspots(context, on_a_device);
}

}  // namespace brickprof::inline v1::detail::checks
