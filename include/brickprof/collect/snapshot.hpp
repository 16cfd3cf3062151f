#pragma once
/// \file
/// From a live profiler to a `profile`.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <brickprof/collect/collector.hpp>
#include <brickprof/collect/detail/overhead.hpp>
#include <brickprof/live_source.hpp>

namespace brickprof::inline v1 {

struct snapshot_options {
  bool events = true;        ///< Copy the timeline too. Leave it out to watch a running program cheaply.
  bool scope_events = true;  ///< If false, the timeline has everything but the scopes, which are most of it.
};

namespace detail {

template <profiler_setup Setup>
class live_names final : public row_names {
 public:
  live_names(engine<Setup>& core, const live_source<Setup>& live) : core_(core), live_(live) {}

  [[nodiscard]] std::string_view name(std::uint32_t slot) const override { return live_.name_of(slot); }
  [[nodiscard]] std::string_view category(std::uint32_t slot) const override {
    return live_.category_of(slot);
  }
  [[nodiscard]] std::string_view text(std::uint64_t number) const override { return live_.text_of(number); }
  [[nodiscard]] bottleneck label(std::uint32_t slot) const override {
    return slot < Setup::config::slot_count ? static_cast<bottleneck>(core_.labels[slot].load())
                                            : bottleneck::unknown;
  }

 private:
  engine<Setup>& core_;
  const live_source<Setup>& live_;
};

/// Copies a source's events, in nanoseconds.
template <source Source>
void copy_events(const Source& from, tick_scale scale, bool with_scopes, timeline& to) {
  from.for_each_event([&](event_view each) {
    if (each.kind == event_kind::scope && !with_scopes) return;
    const std::uint64_t end = scale.to_ns(each.end());
    each.start = scale.to_ns(each.start);
    each.duration = end - each.start;
    to.add(each);
  });
}

template <profiler_setup Setup>
void read_shard(engine<Setup>& core, thread_shard<Setup>& shard, collector& rows) {
  [[maybe_unused]] const auto held = core.hold();
  const auto& totals = part_of<typename Setup::totals>(shard.of_recorders);
  for (std::uint32_t slot = 0; slot < Setup::config::slot_count; ++slot) {
    const auto row = totals.read(slot);
    if (!row) {
      rows(loss{"bricks too busy to read", "take the snapshot again", 1});
    } else if (row->count > 0) {
      static_cast<timing&>(rows.brick(slot)) = rows.to_timing(*row);
    }
  }
  recorders_of<Setup>::report(shard.of_recorders, rows);

  profile& result = rows.result();
  const std::uint32_t owner = shard.thread.load();
  if (owner == shard.several_threads) rows(unavailable_row{"time by thread", "the threads share one shard"});
  const auto thread = ranges::find(result.threads, owner, &thread_stats::id);
  rows.end_shard(thread != result.threads.end() ? &*thread : nullptr);
}

/// Valid only if the source is still current afterwards.
template <profiler_setup Setup>
profile read_profile(engine<Setup>& core, const live_source<Setup>& live, snapshot_options options) {
  const source_info about = live.info();
  const tick_scale scale{about.ticks_per_second};
  profile result;
  result.clock = about.clock;
  result.clock_stopped = about.clock_stopped;
  result.wall_base_ns = about.wall_base_ns;
  result.epoch = about.epoch;
  live.for_each_process(
      [&](const process_view& each) { result.processes.push_back({each.id, std::string{each.name}}); });
  live.for_each_thread([&](const thread_view& each) {
    result.threads.push_back({{}, each.id, each.process, std::string{each.name}});
  });

  const live_names<Setup> names{core, live};
  collector rows{result, names, scale, Setup::config::step_slot};
  const std::uint64_t now = live.now();
  std::uint64_t longest = 0;
  live.for_each_shard([&](thread_shard<Setup>& shard) {
    longest = std::max<std::uint64_t>(
        longest, ticks_between(shard.began.load(), static_cast<typename Setup::tick>(now)));
    read_shard(core, shard, rows);
  });
  core.objects.for_each([&](auto& object) {
    if constexpr (requires { object.report(rows); }) object.report(rows);
  });
  const brick_stats* const unlisted = result.find(unlisted_name);
  core_losses(core, unlisted != nullptr ? unlisted->count + unlisted->device.count : 0, rows);
  const std::uint64_t end = Setup::has_axis ? live.since_origin(now) : longest;
  result.begin_ns = scale.to_ns(saturating_sub(end, longest));
  result.end_ns = scale.to_ns(end);

  result.has_events = about.has_events && options.events;
  if (result.has_events) copy_events(live, scale, options.scope_events, result.timeline);
  Setup::bricks::for_each_alias([&](std::string_view alias, std::string_view name) {
    if (result.brick_table::find(name) != nullptr) result.aliases.emplace(alias, name);
  });
  if constexpr (requires { core.clock().warning(); }) {
    if (const std::string_view warning = core.clock().warning(); !warning.empty())
      result.warnings.emplace_back(warning);
  }
  if (about.ticks_per_second == 0) rows(unavailable_row{"times", "the clock's frequency is not known"});
  result.overhead = estimate_overhead<Setup>(about.ticks_per_second);
  rows.finish();
  return result;
}

}  // namespace detail

/// All that a profiler holds, as owned data. Any thread may take one while others record: each brick's
/// totals on each thread are then from one instant, and it is exact when nobody records. It never waits for
/// a recording thread. Compiled out, it is empty.
template <profiler_like Profiler>
[[nodiscard]] profile snapshot([[maybe_unused]] const Profiler& profiler,
                               [[maybe_unused]] snapshot_options options = {}) {
  profile result;
  if constexpr (Profiler::compiled_in) {
    auto& core = detail::access::core(profiler);
    core.objects.for_each([&](auto& object) {
      auto& writable = const_cast<Profiler&>(profiler);
      if constexpr (requires { object.on_snapshot(writable); }) object.on_snapshot(writable);
    });
    for (int tries = 0; tries < 3; ++tries) {
      const live_source live{profiler};
      profile read = detail::read_profile(core, live, options);
      if (live.is_current()) return read;
    }
    // Resets keep coming, and just after one there is nothing to see.
    result.clock = Profiler::clock_type::name;
    result.epoch = core.epoch.load();
  }
  return result;
}

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
