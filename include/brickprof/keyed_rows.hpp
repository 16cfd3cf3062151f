#pragma once
/// \file
/// A bounded hash table for storages.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <brickprof/cell.hpp>
#include <brickprof/name.hpp>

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
    return std::uint32_t{buckets_[place_of(key)]} - 1;
  }

  std::uint32_t find_or_add(const Key& key) noexcept {
    const std::size_t at = place_of(key);
    if (buckets_[at] != 0) return buckets_[at] - 1U;
    const std::uint32_t index = size_.peek();
    if (index == Capacity) return full;
    entries_[index].key.store(key);
    buckets_[at] = static_cast<bucket>(index + 1);
    size_.store(index + 1);
    return index;
  }

  [[nodiscard]] std::uint32_t size() const noexcept { return size_.load(); }

  /// For the writer.
  [[nodiscard]] Key key_at(std::uint32_t index) const noexcept { return entries_[index].key.peek(); }

  published<Row, Concurrent>& operator[](std::uint32_t index) noexcept { return entries_[index].row; }

  void clear() noexcept {
    const std::uint32_t used = size_.peek();
    if (used == 0) return;
    size_.store(0);
    for (std::uint32_t index = 0; index < used; ++index) entries_[index].row.clear();
    for (bucket& each : buckets_) each = 0;
  }

  /// Calls `visit(key, row)` in order. A row too busy to be read is passed as zeros.
  template <std::invocable<const Key&, const Row&> Visit>
  void for_each(Visit visit) const {
    const std::uint32_t used = size_.load();
    for (std::uint32_t index = 0; index < used; ++index) {
      visit(entries_[index].key.load(), entries_[index].row.read().value_or(Row{}));
    }
  }

 private:
  static constexpr std::size_t bucket_count = detail::bucket_count((Capacity + 1) / 2);

  using bucket = std::conditional_t<(Capacity < UINT16_MAX), std::uint16_t, std::uint32_t>;

  /// The bucket that holds the key, or the empty one where it would go.
  [[nodiscard]] BRICKPROF_DETAIL_INLINE std::size_t place_of(const Key& key) const noexcept {
    std::size_t at = detail::first_bucket<bucket_count>(hash(key));
    for (; buckets_[at] != 0; at = (at + 1) % bucket_count) {
      if (__builtin_memcmp(&entries_[buckets_[at] - 1U].key.peek(), &key, sizeof(Key)) == 0) [[likely]] {
        break;
      }
    }
    return at;
  }

  BRICKPROF_DETAIL_INLINE static std::uint64_t hash(const Key& key) noexcept {
    std::uint64_t words[sizeof(Key) / sizeof(std::uint64_t)];
    __builtin_memcpy(words, &key, sizeof(Key));
    std::uint64_t state = 0;
    for (const std::uint64_t word : words) state = detail::mix(state, word);
    return state;
  }

  struct entry {
    row_cell<Key, Concurrent> key;
    published<Row, Concurrent> row;
  };

  cell<std::uint32_t, Concurrent> size_;
  bucket buckets_[bucket_count];  // An entry's index plus one. Only the writer reads them.
  entry entries_[Capacity];
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
