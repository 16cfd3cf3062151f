#pragma once
/// \file
/// `brickprof::profiler` and its default policies.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/basic_profiler.hpp>
#include <brickprof/policies/clock/cycles.hpp>
#include <brickprof/policies/clock/steady.hpp>
#include <brickprof/policies/sink/text.hpp>
#include <brickprof/policies/storage/totals.hpp>
#include <brickprof/policies/threading/per_thread.hpp>
#include <brickprof/policies/threading/single.hpp>

namespace brickprof::inline v1 {

namespace detail {

#if BRICKPROF_HAS_CYCLES
using default_clock = clock::cycles;
#else
using default_clock = clock::steady;
#endif

#if BRICKPROF_HAS_OS
using default_threading = threading::per_thread;
using default_names = dynamic_names<512, 32768>;
#else
using default_threading = threading::single;
using default_names = dynamic_names<0, 0>;
#endif

struct defaults : policies<enabled<true>, default_clock, default_threading, storage::totals, default_names,
                           sink::text<>> {};

}  // namespace detail

/// A profiler of `Bricks`, with `Policies` in any order. See `basic_profiler` for its members.
///
/// The defaults are `enabled<true>`, `clock::cycles` (`clock::steady` where there is none),
/// `threading::per_thread`, `storage::totals`, `dynamic_names<512, 32768>` and, if no sink is given,
/// `sink::text<>`. On bare metal they are `threading::single` and `dynamic_names<0, 0>`.
template <brick_list Bricks, class... Policies>
using profiler = basic_profiler<Bricks, detail::defaults, Policies...>;

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
