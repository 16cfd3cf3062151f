#pragma once
/// \file
/// A timeline from the start, or from the last drain.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>

#include <brickprof/event_log.hpp>
#include <brickprof/kind.hpp>

namespace brickprof::inline v1::storage {

/// Keeps the oldest events until they are drained, in `Entries` entries of 16 bytes for each shard.
/// A plain scope takes one entry, each tag or argument on it one more, and its work one or two.
/// A power of two is fastest.
template <std::size_t Entries>
  requires(Entries > 0)
struct buffer {
  using policy_kind = kind::storage;
  using rehearsal = buffer<8192>;
  static constexpr bool keeps_events = true;
  static constexpr bool ignores_work = true;

  template <configuration Config>
  using shard = event_log<Config, Entries, when_full::drop_newest>;
};

}  // namespace brickprof::inline v1::storage

#endif
#include <brickprof/detail/epilogue.hpp>
