#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <brickprof/collect/memory.hpp>

namespace brickprof::inline v1 {

namespace detail {

struct memory_so_far {
  memory_stats sum;
  std::map<std::uint64_t, memory_snapshot> snapshots;
};

}  // namespace detail

BRICKPROF_DETAIL_API void collect(collector& rows, const memory_flow_row& row) {
  memory_stats& sum = rows.scratch<detail::memory_so_far>().sum;
  sum.allocations += row.allocations;
  sum.allocated_bytes += row.allocated_bytes;
  sum.frees += row.frees;
  sum.freed_bytes += row.freed_bytes;
}

BRICKPROF_DETAIL_API void collect(collector& rows, const memory_snapshot_row& row) {
  rows.scratch<detail::memory_so_far>().snapshots[row.order] = {
      std::string{row.label}, row.level.current_bytes, row.level.peak_bytes};
}

BRICKPROF_DETAIL_API void collect(collector& rows, const memory_level_row& row) {
  const auto& so_far = rows.scratch<detail::memory_so_far>();
  profile& result = rows.result();
  memory_stats& memory = result.memory.emplace(so_far.sum);
  memory.current_bytes = row.current_bytes;
  memory.peak_bytes = row.peak_bytes;
  for (const auto& taken : so_far.snapshots) memory.snapshots.push_back(taken.second);

  // Only now is it known that a brick without these columns was watched, and allocated nothing.
  for (const column& which : {columns::allocations, columns::allocated_bytes, columns::frees,
                              columns::freed_bytes, columns::steady_allocations}) {
    rows(derived_column_row{which});
    const auto add_zeros = [&](brick_table& table) {
      for (brick_stats& brick : table.bricks) {
        if (brick.count > 0) brick.columns.try_emplace(std::string{which.name}, 0);
      }
    };
    add_zeros(result);
    for (thread_stats& thread : result.threads) add_zeros(thread);
  }
}

}  // namespace brickprof::inline v1
