#pragma once
// The constant tables behind a brick list. They are built by plain loops over raw pointers: a fold over
// the list, or std::string_view, makes hundreds of bricks several times slower to compile.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <brickprof/name.hpp>

namespace brickprof::inline v1::detail {

inline constexpr std::uint32_t no_slot = UINT32_MAX;

struct raw_text {
  const char* bytes;
  std::size_t size;
};

struct brick_entry {
  const raw_text* texts;  // Name, category, aliases.
  std::size_t text_count;
  std::uint64_t value;  // Of its enumerator.
};

/// Every name, category and alias in one array, so firmware pays a byte or two for each and no relocation.
/// Brick `n` has texts `2n` and `2n + 1`; the aliases follow.
template <std::size_t Texts, std::size_t Bytes>
struct packed_texts {
  using offset = std::conditional_t<(Bytes <= UINT8_MAX), std::uint8_t,
                                    std::conditional_t<(Bytes <= UINT16_MAX), std::uint16_t, std::uint32_t>>;

  offset starts[Texts + 1]{};
  char bytes[Bytes + 1]{};

  constexpr packed_texts(const brick_entry* entries, std::size_t count) noexcept {
    std::size_t added = 0;
    std::size_t used = 0;
    const auto add = [&](const raw_text& text) {
      for (std::size_t at = 0; at < text.size; ++at) bytes[used++] = text.bytes[at];
      starts[++added] = static_cast<offset>(used);
    };
    for (std::size_t brick = 0; brick < count; ++brick) {
      add(entries[brick].texts[0]);
      add(entries[brick].texts[1]);
    }
    for (std::size_t brick = 0; brick < count; ++brick) {
      for (std::size_t alias = 2; alias < entries[brick].text_count; ++alias)
        add(entries[brick].texts[alias]);
    }
  }

  constexpr std::string_view operator[](std::size_t index) const noexcept {
    return {bytes + starts[index], static_cast<std::size_t>(starts[index + 1] - starts[index])};
  }
};

/// An open-addressed table from hashes to numbers. The caller says which candidates are equal.
template <std::size_t Keys>
struct constant_index {
  static constexpr std::size_t size = bucket_count(Keys);
  struct bucket {
    std::uint16_t check;  // 0 in an empty bucket.
    std::uint16_t slot;
    std::uint32_t key;
  };

  bucket buckets[size]{};
  bool has_duplicate = false;

  static constexpr std::uint16_t check_of(std::uint64_t hash) noexcept {
    return static_cast<std::uint16_t>((hash >> 24U) | 1U);
  }

  /// The bucket that holds the key, or the empty one where it would go.
  template <std::predicate<std::uint32_t> Equal>
  BRICKPROF_DETAIL_INLINE constexpr std::size_t place(std::uint64_t hash, Equal equal) const noexcept {
    std::size_t at = first_bucket<size>(hash);
    while (buckets[at].check != 0 && !(buckets[at].check == check_of(hash) && equal(buckets[at].key))) {
      at = (at + 1) % size;
    }
    return at;
  }

  template <std::predicate<std::uint32_t> Equal>
  BRICKPROF_DETAIL_INLINE constexpr std::uint32_t find(std::uint64_t hash, Equal equal) const noexcept {
    const bucket& found = buckets[place(hash, equal)];
    return found.check != 0 ? found.slot : no_slot;
  }

  template <std::predicate<std::uint32_t> Equal>
  constexpr void add(std::uint64_t hash, std::size_t key, std::size_t slot, Equal equal) noexcept {
    bucket& found = buckets[place(hash, equal)];
    has_duplicate = has_duplicate || found.check != 0;
    found = {check_of(hash), static_cast<std::uint16_t>(slot), static_cast<std::uint32_t>(key)};
  }
};

/// Names and aliases, keyed by their number in `texts`.
template <std::size_t Keys, std::size_t Texts, std::size_t Bytes>
constexpr constant_index<Keys> index_names(const brick_entry* entries, std::size_t count,
                                           std::size_t next_alias,
                                           const packed_texts<Texts, Bytes>& texts) noexcept {
  constant_index<Keys> index;
  for (std::size_t slot = 0; slot < count; ++slot) {
    for (std::size_t at = 0; at < entries[slot].text_count; ++at) {
      if (at == 1) continue;
      const raw_text& text = entries[slot].texts[at];
      const std::size_t key = at == 0 ? 2 * slot : next_alias++;
      index.add(hash_of(text.bytes, text.size), key, slot,
                [&](std::uint32_t other) { return texts[other] == texts[key]; });
    }
  }
  return index;
}

/// The enumerators of an engine's own enum.
template <std::size_t Count>
struct value_index {
  std::uint64_t values[Count + 1]{};
  constant_index<Count> index;  // Empty if they are dense.
  bool dense = true;            // Each value is its position in the list.

  constexpr explicit value_index(const brick_entry* entries) noexcept {
    for (std::size_t slot = 0; slot != Count; ++slot) {
      values[slot] = entries[slot].value;
      dense = dense && values[slot] == slot;
    }
    for (std::size_t slot = 0; !dense && slot != Count; ++slot) {
      index.add(mix(0, values[slot]), slot, slot,
                [&](std::uint32_t other) { return values[other] == values[slot]; });
    }
  }

  [[nodiscard]] constexpr std::uint32_t find(std::uint64_t value) const noexcept {
    return index.find(mix(0, value), [&](std::uint32_t slot) { return values[slot] == value; });
  }
};

}  // namespace brickprof::inline v1::detail
