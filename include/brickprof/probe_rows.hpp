#pragma once
/// \file
/// The rows that fill a profile's memory, shapes and stacks. `<brickprof/report.hpp>` collects them.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <brickprof/rows.hpp>

namespace brickprof::inline v1 {

/// All that one shard's threads allocated and freed, inside bricks or not.
struct memory_flow_row {
  std::uint64_t allocations, allocated_bytes, frees, freed_bytes;
};

/// What the process holds. It comes after the shards' rows, and only if something reports allocations.
struct memory_level_row {
  std::uint64_t current_bytes, peak_bytes;
};

struct memory_snapshot_row {
  std::uint64_t order;  ///< Rises over all threads.
  std::string_view label;
  memory_level_row level;
};

/// The calls of a brick with one set of operands.
struct shape_row {
  std::uint32_t slot;
  std::uint32_t vector_bytes;  ///< 0 for this processor's widest.
  /// For each operand: its rank, plus its element's bytes shifted left by 8; its extents; its strides.
  const std::int64_t* words;
  std::size_t word_count;
  totals_row totals;
};

/// The stack of a brick's slowest call in one shard.
struct stack_row {
  std::uint32_t slot;
  const std::uint64_t* return_addresses;  ///< Innermost first.
  std::size_t depth;
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
