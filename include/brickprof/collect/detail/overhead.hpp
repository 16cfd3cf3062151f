#pragma once
/// \file
/// Measures what a scope costs.
///
/// Empty scopes are run on a small scratch profiler, made of the `rehearsal` type that each policy names.
/// A storage or a probe without one is left out, so a user's policy never sees a sample that the program
/// did not make.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <brickprof/basic_profiler.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/stats.hpp>

namespace brickprof::inline v1::detail {

template <class Policy>
concept rehearses = requires { typename Policy::rehearsal; };

struct is_rehearsed {
  template <class Policy>
  static constexpr bool value = rehearses<Policy>;
};

template <rehearses... Policies>
policies<enabled<true>, dynamic_names<0, 0>, typename Policies::rehearsal...> stand_ins(
    policies<Policies...>);

template <policy... Policies>
decltype(stand_ins(those<is_rehearsed, Policies...>{})) rehearsal_of(policies<Policies...>);

/// Reorders its argument.
BRICKPROF_DETAIL_API double median_of(std::span<std::uint64_t> rounds);

/// In ticks, as medians over short rounds, so that an interrupt in one round does not count.
template <profiler_setup Setup>
overhead_estimate rehearse() {
  constexpr int scopes = 200;
  const auto core = std::make_unique<engine<Setup>>();
  core->ready_context();
  std::array<std::uint64_t, 15> outside{};
  std::array<std::uint64_t, outside.size()> inside{};
  for (std::size_t round = 0; round < outside.size(); ++round) {
    const typename Setup::tick start = core->now();
    for (int count = 0; count < scopes; ++count) {
      scope_state<Setup> empty;
      open_scope(empty, *core, known_slot{0});
      if (empty.thread != nullptr) inside[round] += close_scope(empty);
    }
    outside[round] = ticks_between(start, core->now());
  }
  return {median_of(outside) / scopes, median_of(inside) / scopes};
}

template <profiler_setup Rehearsal>
overhead_estimate ticks_per_scope() {
  // A fact about the machine, so it is measured once. No guarded static: a fork could catch its lock held.
  static constinit cell<std::uint64_t, true> known{};
  constexpr double fraction = 256;
  if (known.load() == 0) {
    const overhead_estimate ticks = rehearse<Rehearsal>();
    const auto fixed = [](double value) {
      const std::uint64_t scaled = amount{value * fraction}.value;
      return scaled < UINT32_MAX ? scaled : UINT32_MAX;
    };
    std::uint64_t unknown = 0;
    known.replace(unknown, fixed(ticks.per_scope_ns) << 32U | fixed(ticks.inside_ns));
  }
  return {static_cast<double>(known.load() >> 32U) / fraction,
          static_cast<double>(known.load() & UINT32_MAX) / fraction};
}

/// Empty if the clock, the threading policy or the totals cannot be rehearsed.
template <profiler_setup Setup>
std::optional<overhead_estimate> estimate_overhead([[maybe_unused]] std::uint64_t ticks_per_second) {
  if constexpr (rehearses<typename Setup::clock> && rehearses<typename Setup::threading> &&
                rehearses<typename Setup::totals>) {
    const overhead_estimate ticks =
        ticks_per_scope<setup<bricks<brick<"">>, decltype(rehearsal_of(typename Setup::all{}))>>();
    if (ticks_per_second == 0 || ticks.per_scope_ns == 0) return std::nullopt;
    const double ns_per_tick = 1e9 / static_cast<double>(ticks_per_second);
    return overhead_estimate{ticks.per_scope_ns * ns_per_tick, ticks.inside_ns * ns_per_tick};
  }
  return std::nullopt;
}

}  // namespace brickprof::inline v1::detail

#if !BRICKPROF_COMPILED
#include <brickprof/collect/detail/overhead_inl.hpp>
#endif
