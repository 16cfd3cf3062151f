#pragma once
/// \file
/// Statistics for each brick and set of operand shapes.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>

#include <brickprof/keyed_rows.hpp>
#include <brickprof/kind.hpp>
#include <brickprof/probe_rows.hpp>
#include <brickprof/shape.hpp>

namespace brickprof::inline v1::probe {

/// Keeps totals for up to `Rows` pairs of a brick and the `shape`s that its scope was annotated with.
/// One scope's operands have room for 39 words: one each, and two for each dimension.
///
/// `VectorBytes` is the width that lane fill is judged by; 0 is the widest of the machine that reports.
template <std::size_t Rows, std::uint32_t VectorBytes = 0>
struct basic_shapes {
  using policy_kind = kind::probe;
  using family = shape;
  using rehearsal = basic_shapes<1>;

  template <configuration Config>
  class shard {
    static constexpr std::uint32_t room = 39;
    static constexpr std::uint32_t unusable = room + 1;

   public:
    struct frame {
      std::uint32_t slot, used;
      std::int64_t words[room];  // As in `shape_row`.
    };

    template <class Context>
    static void annotate(const shape& operand, hook_state<basic_shapes, Context, frame> state) noexcept {
      frame& key = state.scope;
      const std::size_t rank = operand.extents.rank;
      bool fits = rank <= dimensions::max_rank && rank == operand.strides.rank &&
                  operand.element_bytes <= UINT32_MAX && key.used + 1 + 2 * rank <= room;
      for (std::size_t at = 0; fits && at < rank; ++at) fits = operand.extents.at[at] >= 0;
      if (!fits) {
        key.used = unusable;
        return;
      }
      key.words[key.used++] = static_cast<std::int64_t>(rank | operand.element_bytes << 8U);
      for (std::size_t at = 0; at < rank; ++at) key.words[key.used++] = operand.extents.at[at];
      for (std::size_t at = 0; at < rank; ++at) key.words[key.used++] = operand.strides.at[at];
    }

    template <class Context>
    BRICKPROF_DETAIL_INLINE void leave(const sample& call,
                                       hook_state<basic_shapes, Context, frame> state) noexcept {
      if (state.scope.used != 0) add(call, state.scope);
    }

    void clear() noexcept {
      rows_.clear();
      lost_.store(0);
      malformed_.store(0);
    }

    template <std::invocable<shape_row> Give>
    void report(Give&& give) const {
      rows_.for_each([&](const frame& key, const totals_row& row) {
        if (row.count > 0) give(shape_row{key.slot, VectorBytes, key.words, key.used, row});
      });
      give(loss{"calls left out of the shapes", "raise Rows in probe::basic_shapes<Rows>", lost_.load()});
      give(loss{"calls with unusable shapes",
                "give fewer operands, up to 8 extents that are not negative, and a stride for each",
                malformed_.load()});
    }

   private:
    BRICKPROF_DETAIL_OUTLINE void add(sample call, frame& key) noexcept {
      if (key.used == unusable) return malformed_.add(1);
      key.slot = call.slot;
      const std::uint32_t index = rows_.find_or_add(key);
      if (index == rows_.full) return lost_.add(1);
      rows_[index].update([&](totals_row& row) { row.add(call); });
    }

    cell<std::uint64_t, Config::concurrent> lost_, malformed_;
    keyed_rows<frame, totals_row, Rows, Config::concurrent> rows_;
  };
};

using shapes = basic_shapes<1024>;

}  // namespace brickprof::inline v1::probe

#endif
#include <brickprof/detail/epilogue.hpp>
