#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <brickprof/cell.hpp>
#include <brickprof/log_buckets.hpp>

namespace brickprof::inline v1::detail {

/// Histograms for a few of a table's `Rows`, which take a block from a pool for each octave that they touch.
/// Adding searches the blocks in use, which suits steps and not scopes.
template <std::size_t Rows, std::size_t Blocks, bool Concurrent>
class row_histograms {
 public:
  void add(std::uint32_t row, std::uint64_t duration) noexcept {
    const std::uint32_t bucket = log_buckets::index(duration);
    const std::uint64_t owner = std::uint64_t{row} << 32U | (bucket - bucket % width);
    const std::uint32_t used = used_.own();
    std::uint32_t block = 0;
    while (block < used && blocks_[block].owner.own() != owner) ++block;
    if (block == Blocks) {
      lost_.add(1);
      return incomplete_[row].store(true);
    }
    blocks_[block].counts[bucket % width].add(1);
    if (block < used) return;
    blocks_[block].owner.store(owner);
    used_.store(used + 1);
  }

  /// Calls `visit(bucket, count)`. A row that has found the pool empty gives nothing, rather than a part.
  template <std::invocable<std::uint32_t, std::uint64_t> Visit>
  void for_each_bucket(std::uint32_t row, Visit visit) const {
    const std::uint32_t used = incomplete_[row].load() ? 0 : used_.load();
    for (std::uint32_t block = 0; block < used; ++block) {
      const std::uint64_t owner = blocks_[block].owner.load();
      for (std::uint32_t at = 0; owner >> 32U == row && at < width; ++at) {
        if (const std::uint64_t count = blocks_[block].counts[at].load(); count > 0)
          visit(static_cast<std::uint32_t>(owner) + at, count);
      }
    }
  }

  [[nodiscard]] std::uint64_t lost() const noexcept { return lost_.load(); }

  void clear() noexcept {
    const std::uint32_t used = used_.own();
    if (used == 0) return;
    used_.store(0);
    for (std::uint32_t block = 0; block < used; ++block) {
      for (auto& count : blocks_[block].counts) count.store(0);
    }
    if (lost_.own() == 0) return;
    lost_.store(0);
    for (auto& flag : incomplete_) flag.store(false);
  }

 private:
  static constexpr std::uint32_t width = log_buckets::per_octave;

  cell<std::uint32_t, Concurrent> used_;
  cell<std::uint64_t, Concurrent> lost_;
  struct {
    cell<std::uint64_t, Concurrent> owner;  // The row, above the block's first bucket.
    cell<std::uint64_t, Concurrent> counts[width];
  } blocks_[Blocks];
  cell<bool, Concurrent> incomplete_[Rows];
};

}  // namespace brickprof::inline v1::detail
