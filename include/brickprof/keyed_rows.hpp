#pragma once
/// \file
/// A bounded hash table for storages.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <brickprof/cell.hpp>
#include <brickprof/detail/key_index.hpp>

namespace brickprof::inline v1 {

/// Up to `Capacity` rows, numbered in the order of their keys' first use. One thread writes, any may read.
/// Keys are compared by their bytes.
template <word_row Key, word_row Row, std::size_t Capacity, bool Concurrent>
  requires(Capacity > 0 && Capacity < UINT32_MAX)
class keyed_rows {
 public:
  /// What `find_or_add` returns for a new key when there is no room.
  static constexpr std::uint32_t full = UINT32_MAX;

  /// For the writer. `full` if the key is not there.
  [[nodiscard]] BRICKPROF_DETAIL_INLINE std::uint32_t find(const Key& key) const noexcept {
    return keys_.find(key);
  }

  std::uint32_t find_or_add(const Key& key) noexcept { return keys_.find_or_add(key); }

  [[nodiscard]] std::uint32_t size() const noexcept { return keys_.size(); }

  /// For the writer.
  [[nodiscard]] Key key_at(std::uint32_t index) const noexcept { return keys_[index].peek(); }

  published<Row, Concurrent>& operator[](std::uint32_t index) noexcept { return rows_[index]; }

  void clear() noexcept {
    for (std::uint32_t left = keys_.clear(); left > 0; --left) rows_[left - 1].clear();
  }

  /// Calls `visit(key, row)` in order. A row too busy to be read is passed as zeros.
  template <std::invocable<const Key&, const Row&> Visit>
  void for_each(Visit visit) const {
    const std::uint32_t used = size();
    for (std::uint32_t index = 0; index < used; ++index)
      visit(keys_[index].load(), rows_[index].read().value_or(Row{}));
  }

 private:
  detail::key_index<Key, Capacity, Concurrent> keys_;
  published<Row, Concurrent> rows_[Capacity];
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
