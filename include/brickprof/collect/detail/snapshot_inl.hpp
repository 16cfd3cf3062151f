#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <range/v3/algorithm/find.hpp>

#include <brickprof/collect/snapshot.hpp>

namespace brickprof::inline v1::detail {

/// Copies the events, in nanoseconds.
inline void copy_events(const profiler_reader& from, tick_scale scale, bool with_scopes, timeline& to) {
  from.for_each_event([&](event_view each) {
    if (each.kind == event_kind::scope && !with_scopes) return;
    const std::uint64_t end = scale.to_ns(each.end());
    each.start = scale.to_ns(each.start);
    each.duration = end - each.start;
    to.add(each);
  });
}

inline void read_statistics(const profiler_reader& reader, collector& rows) {
  profile& result = rows.result();
  const tick_range covered = reader.read_shards(rows, [&](std::optional<std::uint32_t> owner) {
    if (!owner) rows(unavailable_row{"time by thread", "the threads share one shard"});
    const auto thread =
        owner ? ranges::find(result.threads, *owner, &thread_stats::id) : result.threads.end();
    rows.end_shard(thread != result.threads.end() ? &*thread : nullptr);
  });
  result.begin_ns = rows.scale().to_ns(covered.begin);
  result.end_ns = rows.scale().to_ns(covered.end);
  reader.read_policies(rows);
  const brick_stats* const unlisted = result.find(unlisted_name);
  reader.read_losses(rows, unlisted != nullptr ? unlisted->count + unlisted->device.count : 0);
}

inline void read_profile(const profiler_reader& reader, snapshot_options options, profile& result) {
  const source_info about = reader.info();
  const tick_scale scale{about.ticks_per_second};
  result.clock = about.clock;
  result.clock_stopped = about.clock_stopped;
  result.wall_base_ns = about.wall_base_ns;
  result.epoch = about.epoch;
  reader.for_each_process(
      [&](const process_view& each) { result.processes.push_back({each.id, std::string{each.name}}); });
  reader.for_each_thread([&](const thread_view& each) {
    result.threads.push_back({{}, each.id, each.process, std::string{each.name}});
  });

  collector rows{result, reader, scale, reader.step_slot()};
  read_statistics(reader, rows);
  result.has_events = about.has_events && options.events;
  if (result.has_events) copy_events(reader, scale, options.scope_events, result.timeline);
  reader.for_each_alias([&](std::string_view alias, std::string_view name) {
    if (result.brick_table::find(name) != nullptr) result.aliases.emplace(alias, name);
  });
  if (const std::string_view warning = reader.clock_warning(); !warning.empty())
    result.warnings.emplace_back(warning);
  if (about.ticks_per_second == 0) rows(unavailable_row{"times", "the clock's frequency is not known"});
  result.overhead = reader.overhead(about.ticks_per_second);
  rows.finish();
}

BRICKPROF_DETAIL_API profile take_snapshot(reader_opener open, snapshot_options options) {
  for (int tries = 0; tries < 3; ++tries) {
    profile result;
    bool is_current = false;
    open([&](const profiler_reader& reader) {
      read_profile(reader, options, result);
      is_current = reader.is_current();
    });
    if (is_current) return result;
  }
  // Resets keep coming, and just after one there is nothing to see.
  profile empty;
  open([&](const profiler_reader& reader) {
    const source_info about = reader.info();
    empty.clock = about.clock;
    empty.epoch = about.epoch;
  });
  return empty;
}

BRICKPROF_DETAIL_API status with_shared_snapshot(function_ref<profile()> take,
                                                 function_ref<status(snapshot_getter)> use) {
  std::optional<profile> shared;
  return use([&]() -> const profile& { return shared ? *shared : shared.emplace(take()); });
}

}  // namespace brickprof::inline v1::detail
