#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <brickprof/measure.hpp>

#if BRICKPROF_HAS_OS
namespace brickprof::inline v1::detail {

inline void add_counters(call_figures& found, const thread_stats& caller) {
  brick_stats sum;
  for (const brick_stats& brick : caller.bricks) add_brick(sum, brick, found.profile.columns);
  if (const auto cpu_ns = sum.value_of(columns::cpu_time.name)) found.cpu_ns = amount{*cpu_ns}.value;
  for (const column_info& each : found.profile.columns) {
    if (const auto value = sum.value_of(each)) found.counters[each.name] = *value;
  }
  for (const column& other : {columns::cpu_time, columns::wall_time, columns::cpu_share, columns::allocations,
                              columns::allocated_bytes, columns::frees, columns::freed_bytes,
                              columns::steady_allocations, columns::peak_bytes})
    found.counters.erase(std::string{other.name});
}

BRICKPROF_DETAIL_API call_figures figures_of(profile recorded, std::string_view whole_name) {
  call_figures found;
  found.profile = std::move(recorded);
  const profile& all = found.profile;
  if (const brick_stats* const whole = all.find(whole_name)) found.wall_ns = whole->total_ns;
  found.memory = all.memory;
  found.unavailable = all.unavailable;
  for (const brick_stats& brick : all.bricks) {
    if (brick.name != whole_name) found.phases.push_back(brick);
  }
  if (!all.threads.empty()) add_counters(found, all.threads.front());
  return found;
}

BRICKPROF_DETAIL_API void adopt_profile(call_figures& found, profile after, const profile& before) {
  const std::size_t older =
      after.epoch == before.epoch && before.memory ? before.memory->snapshots.size() : 0;
  found.profile = std::move(after) - before;
  if (!found.profile.memory) return;
  auto& snapshots = found.profile.memory->snapshots;
  snapshots.erase(snapshots.begin(),
                  snapshots.begin() + static_cast<std::ptrdiff_t>(std::min(older, snapshots.size())));
  found.memory = found.profile.memory;
  found.unavailable.erase(std::string{columns::allocations.name});
}

}  // namespace brickprof::inline v1::detail
#endif
