#pragma once
// Under `sample_steps`: which calls are only counted, and when the sampler is told what has happened.
//
// A *window* is the stretch for which a thread has one decision, to time or to count. For a thread that takes
// steps it is its own step. Any other thread follows the latest step of any thread.

#include <cstdint>

#include <brickprof/detail/resolve.hpp>

namespace brickprof::inline v1::detail {

template <profiler_setup Setup>
using sampler_shard = shard_of<typename Setup::sampler, typename Setup::config>;

template <profiler_setup Setup>
BRICKPROF_DETAIL_INLINE sampler_shard<Setup>& sampler_of(engine<Setup>& core,
                                                         thread_context<Setup>& thread) noexcept {
  return part_of<typename Setup::sampler>(core.shards_of(thread));
}

/// Counts the call, if this thread's ticket says so and the brick's time can be estimated.
template <profiler_setup Setup, brick_key<Setup> Key>
BRICKPROF_DETAIL_INLINE bool try_count(engine<Setup>& core, const Key& key) noexcept {
  thread_context<Setup>* const thread = core.holder_of(&ticket::counting);
  std::size_t slot = 0;
  return thread != nullptr && find_known_slot(core, *thread, key, slot) &&
         sampler_of(core, *thread).calls.try_count(slot);
}

/// Puts the calls counted so far down to a step of this class. Their estimated time is nested in whatever
/// scope is open, such as one around the whole loop. Returns whether there were any.
template <profiler_setup Setup>
BRICKPROF_DETAIL_INLINE bool assign_counts(engine<Setup>& core, thread_context<Setup>& thread,
                                           std::uint32_t step_class, bool whole_step) noexcept {
  return sampler_of(core, thread)
      .calls.assign(step_class, whole_step, [&](std::uint32_t slot, std::uint64_t self, std::uint64_t once) {
        thread.covered += self;
        thread.covered_by[slot] += once;
      });
}

/// Has the calls of the bricks from `first` to before `last` that were timed since the last time stand for
/// untimed ones, in the estimates and in the storages that extrapolate.
template <profiler_setup Setup>
BRICKPROF_DETAIL_OUTLINE void learn(engine<Setup>& core, thread_context<Setup>& thread, std::uint32_t first,
                                    std::uint32_t last, std::uint32_t step_class) noexcept {
  auto& shards = core.shards_of(thread);
  auto& sampler = sampler_of(core, thread);
  auto& calls = sampler.calls;
  for (std::uint32_t slot = first; slot < last; ++slot) {
    if (slot != Setup::config::step_slot)
      calls.learn(slot, step_class, part_of<typename Setup::totals>(shards).sums(slot),
                  sampler.steps.began_counting());
  }
  recorders_of<Setup>::extrapolate(
      shards, [&](std::uint32_t slot) { return slot >= first && slot < last ? calls.factor(slot) : -1.0; });
}

template <profiler_setup Setup>
BRICKPROF_DETAIL_INLINE void end_window(engine<Setup>& core, thread_context<Setup>& thread,
                                        std::uint64_t ticks) noexcept {
  auto& steps = sampler_of(core, thread).steps;
  const std::uint32_t step_class = steps.end_window(ticks);
  if (steps.is_counting()) {
    assign_counts(core, thread, step_class, true);
  } else {
    const std::uint32_t names = core.names.of(thread.epoch.own(), core.epoch).size();
    learn(core, thread, 0, Setup::config::first_dynamic_slot + names, step_class);
  }
}

/// On a thread that takes no steps, ends the window if another thread has stepped.
template <profiler_setup Setup>
void follow_steps(engine<Setup>& core, thread_context<Setup>& thread) noexcept {
  auto& steps = sampler_of(core, thread).steps;
  const std::uint64_t beat = core.beat.load();
  if (!steps.is_behind(beat)) return;
  const std::uint64_t now = core.now();
  end_window(core, thread, ticks_between(steps.window_start(), now));
  steps.follow(beat, now);
}

/// After this thread's step has been recorded: decides about the next, for its followers too.
template <profiler_setup Setup>
BRICKPROF_DETAIL_INLINE void sample_next_step(engine<Setup>& core, thread_context<Setup>& thread,
                                              std::uint64_t ticks) noexcept {
  auto& steps = sampler_of(core, thread).steps;
  end_window(core, thread, ticks);
  core.beat.store(steps.step(ticks, thread.id.own()));
  core.grant_ticket(thread, core.token.advance(), steps.is_counting());
}

/// Whether this thread times its calls now.
template <profiler_setup Setup>
BRICKPROF_DETAIL_OUTLINE bool renew_decision(engine<Setup>& core, thread_context<Setup>& thread) noexcept {
  const std::uint64_t token = core.token.present();
  follow_steps(core, thread);
  const bool counting = sampler_of(core, thread).steps.is_counting();
  core.grant_ticket(thread, token, counting);
  return !counting;
}

template <profiler_setup Setup>
BRICKPROF_DETAIL_INLINE bool times_window(engine<Setup>& core) noexcept {
  if (core.holder_of(&ticket::timing) != nullptr) return true;
  thread_context<Setup>* const thread = core.ready_context();
  return thread != nullptr && renew_decision(core, *thread);
}

/// Times the rest of the window, so that a scope that is timed has its children timed too.
template <profiler_setup Setup>
BRICKPROF_DETAIL_COLD void stop_counting(engine<Setup>& core, thread_context<Setup>& thread) noexcept {
  auto& steps = sampler_of(core, thread).steps;
  if (!steps.is_counting()) return;
  steps.stop_counting(assign_counts(core, thread, steps.last_class(), false));
  core.grant_ticket(thread, core.token.present(), false);
}

/// Counts the call and returns true, or returns false if it is to be timed. A brick whose time could not be
/// estimated is always timed.
template <profiler_setup Setup>
bool only_counts(engine<Setup>& core, thread_context<Setup>& thread, std::uint32_t slot) noexcept {
  if (renew_decision(core, thread)) return false;
  if (sampler_of(core, thread).calls.try_count(slot)) return true;
  stop_counting(core, thread);
  return false;
}

/// A scope that outlived its window may hold calls that were only counted.
template <profiler_setup Setup>
void before_timed_close(engine<Setup>& core, thread_context<Setup>& thread, std::uint32_t window) noexcept {
  const auto& steps = sampler_of(core, thread).steps;
  if (steps.window() != window) assign_counts(core, thread, steps.last_class(), false);
}

/// A scope that ends just after its step belongs to that step. One that holds whole steps stands for no
/// other.
template <profiler_setup Setup>
void after_timed_close(engine<Setup>& core, thread_context<Setup>& thread, std::uint32_t window,
                       std::uint32_t slot) noexcept {
  auto& sampler = sampler_of(core, thread);
  const std::uint32_t windows = sampler.steps.window() - window;
  if (windows > 0)
    learn(core, thread, slot, slot + 1, windows == 1 ? sampler.steps.last_class() : sampler.calls.no_class);
}

}  // namespace brickprof::inline v1::detail
