#pragma once
/// \file
/// Findings from durations alone.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/detail/context.hpp>
#include <brickprof/profile/order.hpp>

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
inline void report_heavy(check_context& context, const brick_table& table, bool on_a_device) {
  const auto time_of = [&](const brick_stats& brick) {
    return real(on_a_device ? brick.device.total_ns : brick.self_ns);
  };
  double all_ns = 0;
  std::size_t bricks = 0;
  for (const brick_stats& brick : table.bricks) {
    all_ns += time_of(brick);
    if ((on_a_device ? brick.device.count : brick.count) > 0) ++bricks;
  }
  for (const brick_stats& brick : table.bricks) {
    const timing& calls = on_a_device ? brick.device : brick;
    const double ns = time_of(brick);
    double saving = &table == &context.basis ? context.host_saving(ns) : context.host_saving(brick, ns);
    if (on_a_device) saving = context.result.device ? std::min(ns, real(context.result.device->busy_ns)) : ns;
    if (calls.count == 0 || context.share(saving) < context.options.hotspot_share) continue;
    if (!stands_out(context, ns, all_ns, bricks)) continue;
    // A slow first call is the better account of such a brick.
    if (!on_a_device && context.has_reported(finding_kind::slow_first_call, brick.name, 0.8 * saving))
      continue;
    const double each = ns / real(calls.count);
    const bool frequent =
        calls.count >= context.options.frequent_calls && each < context.options.frequent_call_ns;
    context.report(
        frequent ? finding_kind::frequent : finding_kind::hotspot, brick.name, saving,
        concat({time_text(ns), on_a_device ? " of device time, " : " of self time, ",
                percent_text(ns / all_ns), " of all, in ", count_text(calls.count),
                calls.count == 1 ? " call." : concat({" calls of ", time_text(each), "."})}),
        frequent ? "Batch these calls, or fuse them with their neighbours, so that fewer do the same work."
                 : hotspot_advice(calls));
  }
}

inline void check_hotspots(check_context& context) {
  report_heavy(context, context.run, true);
  // The stepping thread's bricks show what it waits for, unless it waits outside them.
  report_heavy(context, context.works_elsewhere() ? context.run : context.basis, false);
}

/// A brick that runs now and then, and costs more than a whole step when it does.
inline void check_expensive(check_context& context, const brick_stats& brick, double step_ns) {
  const double each = real(brick.self_ns) / real(brick.count);
  if (brick.count < 2 || brick.count * 4 > context.run.steps.count || step_ns <= 0) return;
  if (each < context.options.expensive_steps * step_ns) return;
  // Once on each of several threads is start-up work, or a worker's whole life.
  if (brick.count <= context.on_threads(brick.name).size()) return;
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
  const double threads = real(&context.basis == &context.run ? 1 : context.on_threads(brick.name).size());
  context.report(finding_kind::profiler_overhead, brick.name,
                 context.host_saving(cost * real(brick.timed_count()) / std::max(threads, 1.0)),
                 concat({"A call takes ", time_text(brick.mean_ns()), " and its scope costs ",
                         time_text(cost), ", ", count_text(brick.timed_count()), " times."}),
                 "Put one scope around the loop, or leave this category out with without<>: these times are "
                 "largely the profiler's.");
}

/// The durations of the first call on each thread.
inline std::vector<std::uint64_t> first_calls(check_context& context, const brick_stats& brick) {
  std::vector<std::uint64_t> firsts;
  for (const brick_stats* row : context.on_threads(brick.name)) {
    if (row->first_ns) firsts.push_back(*row->first_ns);
  }
  if (firsts.empty() && brick.first_ns) firsts.push_back(*brick.first_ns);
  return firsts;
}

/// A brick's calls split by tags, and split by shapes: the ways in which a user says that work differs.
inline std::array<std::vector<const timing*>, 2> groupings(const profile& run, const brick_stats& brick) {
  std::array<std::vector<const timing*>, 2> splits;
  for (const tag_group& group : run.tag_groups) {
    if (const brick_stats* row = group.find(brick.name)) splits[0].push_back(row);
  }
  for (const shape_stats& row : run.shapes) {
    if (row.brick == brick.name) splits[1].push_back(&row);
  }
  return splits;
}

inline void check_first_call(check_context& context, const brick_stats& brick) {
  const std::vector<std::uint64_t> firsts = first_calls(context, brick);
  if (!brick.first_ns || brick.count < firsts.size() + 3) return;
  double firsts_ns = 0;
  for (const std::uint64_t first : firsts) firsts_ns += real(first);
  const double later = std::max(0.0, real(brick.sum_ns) - firsts_ns) / real(brick.count - firsts.size());
  if (real(*brick.first_ns) < context.options.first_call_ratio * later) return;
  if (!context.matters(firsts_ns)) return;
  // A prefill comes first and is long, but not for want of warming up.
  for (const std::vector<const timing*>& groups : groupings(context.run, brick)) {
    for (const timing* group : groups) {
      if (group->min_ns >= *brick.first_ns / 2) return;
    }
  }
  context.report(
      finding_kind::slow_first_call, brick.name,
      context.host_saving(brick, firsts_ns - later * real(firsts.size())),
      concat({"The first call took ", duration_text(*brick.first_ns), "; later ones take ", time_text(later),
              "."}),
      "Warm it up, or prepare what it sets up ahead of time. If that call does more work, tag it.");
}

/// The part of a brick's variance that lies between its groups.
inline double explained_variance(const profile& run, const brick_stats& brick) {
  double most = 0;
  for (const std::vector<const timing*>& groups : groupings(run, brick)) {
    double between = 0;
    for (const timing* group : groups) {
      between += real(group->timed_count()) * (group->mean_ns() - brick.mean_ns()) *
                 (group->mean_ns() - brick.mean_ns());
    }
    most = std::max(most, between);
  }
  return ratio_or_zero(most, brick.squared_deviations.value_or(0));
}

/// Removes the sample nearest to `ns`: the histogram may have been binned in ticks.
inline void remove_sample(distribution& durations, double ns) {
  if (durations.empty()) return;
  auto nearest = durations.buckets.lower_bound(ns);
  const bool is_below =
      nearest == durations.buckets.end() ||
      (nearest != durations.buckets.begin() && ns - (nearest - 1)->first < nearest->first - ns);
  if (is_below) --nearest;
  if (--nearest->second == 0) durations.buckets.erase(nearest);
}

inline void check_unstable(check_context& context, const brick_stats& brick) {
  if (brick.count < context.options.unstable_calls || !context.matters(real(brick.self_ns))) return;
  distribution later = brick.durations;
  for (const std::uint64_t first : first_calls(context, brick)) remove_sample(later, real(first));
  const double median = std::max(later.quantile_ns(0.5).value_or(0), real(brick.min_ns));
  // Under a hundred calls p99 is the maximum, and one stray call is no tail.
  const double calls = real(later.count());
  const double fraction = std::min(0.99, ratio_or_zero(calls - 1, calls));
  const double tail = std::min(later.quantile_ns(fraction).value_or(0), real(brick.max_ns));
  if (median <= 0 || tail < context.options.unstable_ratio * median) return;
  // Prefill against decode, or one shape against another, is a difference in work.
  if (explained_variance(context.run, brick) > 0.5) return;
  double excess = 0;
  for (const auto& [middle, samples] : later.buckets)
    excess += std::max(0.0, middle - median) * real(samples);
  context.report(finding_kind::unstable, brick.name, context.host_saving(brick, excess),
                 concat({"p", fixed_text(fraction * 100, 0), " is ", time_text(tail), ", ",
                         readable_text(tail / median), " times the median of ", time_text(median),
                         ", first call apart; ", time_text(excess), " lies above it."}),
                 "If the calls differ in size, tag them. If not, look for locks, page faults or preemption.");
}

/// `pool` holds positions in the profile's threads.
inline void check_pool(check_context& context, std::span<const std::size_t> pool) {
  const thread_stats* busiest = &context.run.threads[pool.front()];
  double mean = 0;
  for (const std::size_t at : pool) {
    const thread_stats& thread = context.run.threads[at];
    mean += real(thread.self_ns()) / real(pool.size());
    if (thread.self_ns() > busiest->self_ns()) busiest = &thread;
  }
  const double most = real(busiest->self_ns());
  if (pool.size() < 2 || most < context.options.imbalance * mean) return;
  const std::string name =
      busiest->name.empty() ? concat({"thread ", integer_text(busiest->id)}) : busiest->name;
  context.report(
      finding_kind::unbalanced_workers, busiest->bricks.front().name, context.host_saving(most - mean),
      concat({"The busiest of ", count_text(pool.size()), " workers (", name, ") ran ", time_text(most), ", ",
              readable_text(most / mean), " times their mean of ", time_text(mean), "."}),
      "Split the work evenly, or into smaller pieces that idle workers can take.");
}

/// Workers are the threads of one process that spend most of their time in the same brick.
inline void check_workers(check_context& context) {
  const std::vector<thread_stats>& threads = context.run.threads;
  std::vector<std::size_t> workers;
  for (std::size_t at = 0; at < threads.size(); ++at) {
    if (threads[at].steps.count == 0 && threads[at].self_ns() > 0) workers.push_back(at);
  }
  const auto before = [&](std::size_t a, std::size_t b) {
    if (threads[a].process != threads[b].process) return threads[a].process < threads[b].process;
    return threads[a].bricks.front().name < threads[b].bricks.front().name;
  };
  sort_rows(workers, before);
  for (std::size_t first = 0, last = 0; first < workers.size(); first = last) {
    while (last < workers.size() && !before(workers[first], workers[last])) ++last;
    check_pool(context, {&workers[first], last - first});
  }
}

inline void check_times(check_context& context) {
  check_workers(context);
  const double step_ns = context.run.steps.quantile_ns(0.5).value_or(context.run.steps.mean_ns());
  for (const brick_stats& brick : context.run.bricks) {
    if (brick.count == 0) continue;
    check_overhead(context, brick);
    check_expensive(context, brick, step_ns);
    // A parent's durations repeat what its children did.
    if (brick.self_ns < brick.sum_ns / 2) continue;
    check_first_call(context, brick);
    check_unstable(context, brick);
  }
  check_hotspots(context);
}

}  // namespace brickprof::inline v1::detail::checks
