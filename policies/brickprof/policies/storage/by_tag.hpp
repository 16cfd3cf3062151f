#pragma once
/// \file
/// Totals for each value of some tags.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <brickprof/detail/extrapolation.hpp>
#include <brickprof/fixed_string.hpp>
#include <brickprof/keyed_rows.hpp>
#include <brickprof/kind.hpp>
#include <brickprof/rows.hpp>

namespace brickprof::inline v1::storage {

/// Totals of bricks and steps for each combination of the values of `Keys`, in up to `Rows` rows: one for
/// each brick under each combination. Calls under none of the keys take no row.
template <std::size_t Rows, fixed_string... Keys>
  requires(sizeof...(Keys) >= 1 && sizeof...(Keys) <= 4)
struct basic_by_tag {
  using policy_kind = kind::storage;
  using family = basic_by_tag<1, "">;
  static constexpr bool reads_tags = true;

  template <configuration Config>
  class shard {
    static constexpr std::size_t key_count = sizeof...(Keys);
    static constexpr std::uint64_t key_hashes[]{detail::hash_of(Keys.view())...};

    struct combination {
      std::uint32_t slot;
      std::uint8_t types[4];  // A `value_type` plus one; 0 where the key is not set.
      std::uint64_t values[key_count];
    };

   public:
    BRICKPROF_DETAIL_INLINE void record(const sample& call) noexcept {
      if (call.tags != nullptr) record_tagged(call);
    }

    template <detail::slot_factor Factor>
    void extrapolate(const Factor& factor_of) noexcept {
      std::uint32_t index = 0;
      rows_.for_each([&](const combination& key, const totals_row& row) {
        untimed_.extend(index++, row.sums(), factor_of(key.slot));
      });
    }

    void clear() noexcept {
      if constexpr (Config::sampled) untimed_.clear(rows_.size());
      rows_.clear();
      lost_.store(0);
    }

    template <std::invocable<tagged_row> Give>
    void report(Give&& give) const {
      if constexpr (!takes_only_losses<Give>) report_rows(give);
      give(loss{"calls left out of the totals by tag", "raise Rows in storage::basic_by_tag<Rows, Keys...>",
                lost_.load()});
    }

   private:
    template <std::invocable<tagged_row> Give>
    void report_rows(Give& give) const {
      [[maybe_unused]] std::uint32_t index = 0;
      rows_.for_each([&](const combination& key, const totals_row& row) {
        const std::string_view names[]{Keys.view()...};
        tagged_row::tag tags[key_count]{};
        std::size_t count = 0;
        for (std::size_t at = 0; at < key_count; ++at) {
          if (key.types[at] != 0)
            tags[count++] = {names[at], static_cast<value_type>(key.types[at] - 1), key.values[at]};
        }
        tagged_row given{key.slot, tags, count, row};
        if constexpr (Config::sampled) given.untimed = untimed_.untimed(index++);
        if (row.count > 0) give(given);
      });
    }

    BRICKPROF_DETAIL_OUTLINE void record_tagged(sample call) noexcept {
      combination key{call.slot, {}, {}};
      bool any = false;
      for (const active_tag* tag = call.tags; tag != nullptr; tag = tag->outer) {
        for (std::size_t at = 0; at < key_count; ++at) {
          if (tag->key_hash != key_hashes[at] || key.types[at] != 0) continue;
          key.types[at] = static_cast<std::uint8_t>(static_cast<int>(tag->stored.type) + 1);
          key.values[at] = tag->stored.bits;
          any = true;
        }
      }
      if (!any) return;
      const std::uint32_t index = rows_.find_or_add(key);
      if (index == rows_.full) return lost_.add(1);
      detail::in_register(rows_[index])
          .rewrite([&](const totals_row& old, totals_row& next, auto store)
                       __attribute__((always_inline)) { totals_row::add(call, old, next, store); });
    }

    cell<std::uint64_t, Config::concurrent> lost_;
    keyed_rows<combination, totals_row, Rows, Config::concurrent> rows_;
    [[no_unique_address]] detail::only_if<Config::sampled, detail::extrapolation<Rows, Config::concurrent>>
        untimed_;
  };
};

/// Room for 23 bricks in each of 80 layers and two phases, in about 1 MB a thread.
template <fixed_string... Keys>
using by_tag = basic_by_tag<4096, Keys...>;

}  // namespace brickprof::inline v1::storage

#endif
#include <brickprof/detail/epilogue.hpp>
