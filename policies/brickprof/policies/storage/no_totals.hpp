#pragma once
/// \file
/// A timeline and nothing else.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <optional>

#include <brickprof/kind.hpp>
#include <brickprof/rows.hpp>

namespace brickprof::inline v1::storage {

/// Replaces `totals` beside a `ring` or a `buffer`, so that a scope only writes its event. A snapshot derives
/// its statistics from the events that are still there, and says so. Declared work comes from the
/// events too, so bare metal, whose events carry none, does not keep it.
struct no_totals {
  using policy_kind = kind::storage;
  using rehearsal = no_totals;
  static constexpr bool keeps_totals = true;
  static constexpr bool derives_from_events = true;
  static constexpr bool ignores_work = true;

  template <configuration Config>
  struct shard {
    static void clear() noexcept {}
    static detail::optional_row<lean_row, Config::slot_count> read(std::uint32_t /*slot*/) noexcept {
      return lean_row{};
    }
  };
};

}  // namespace brickprof::inline v1::storage

#endif
#include <brickprof/detail/epilogue.hpp>
