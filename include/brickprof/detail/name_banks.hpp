#pragma once

#include <cstddef>
#include <cstdint>

#include <brickprof/detail/name_table.hpp>
#include <brickprof/detail/only_if.hpp>

namespace brickprof::inline v1::detail {

/// The name table of each epoch. A reader pins the table of the epoch that it reads, so after a reset the
/// next epoch takes another. Only if readers hold them all does it start without its full room.
template <std::size_t Count, std::size_t Bytes, bool Concurrent>
class name_banks {
  static constexpr std::size_t count = has_os && Concurrent ? 4 : 1;

 public:
  using index = only_if<(count > 1), std::size_t>;
  using table = name_table<Count, Bytes, Concurrent>;

  /// Any table will do for an epoch that has ended, since none takes its names.
  BRICKPROF_DETAIL_INLINE index index_of(std::uint32_t epoch,
                                         const typename table::epoch_cell& current) noexcept {
    if constexpr (count == 1) {
      return {};
    } else {
      const std::uint64_t chosen = choice_.load();
      return (chosen / count == epoch ? chosen : choose(epoch, current)) % count;
    }
  }

  BRICKPROF_DETAIL_INLINE table& at([[maybe_unused]] index bank) noexcept {
    if constexpr (count > 1) return tables_[bank];
    return tables_[0];
  }

  BRICKPROF_DETAIL_INLINE table& of(std::uint32_t epoch, const typename table::epoch_cell& current) noexcept {
    return at(index_of(epoch, current));
  }

  void make_room(const typename table::epoch_cell& current) noexcept {
    for (table& each : tables_) each.make_room(current);
  }

  BRICKPROF_DETAIL_COLD void forget_pins() noexcept {
    for (table& each : tables_) each.forget_pins();
  }

 private:
  BRICKPROF_DETAIL_COLD std::uint64_t choose(std::uint32_t epoch,
                                             const typename table::epoch_cell& current) noexcept {
    std::uint64_t chosen = choice_.load();
    while (chosen / count != epoch && current.load() == epoch) {
      std::size_t free = 0;
      while (free + 1 < count && !tables_[free].make_room(current)) ++free;
      const std::uint64_t next = std::uint64_t{epoch} * count + free;
      if (choice_.replace(chosen, next)) return next;
    }
    return chosen;
  }

  [[no_unique_address]] only_if<(count > 1), cell<std::uint64_t, true>> choice_;  // Epoch and table.
  table tables_[count];
};

/// With no room for names it takes no bytes.
template <std::size_t Bytes, bool Concurrent>
struct name_banks<0, Bytes, Concurrent> {
  using table = name_table<0, Bytes, Concurrent>;
  using index = nothing<>;

  static index index_of(std::uint32_t, const typename table::epoch_cell&) noexcept { return {}; }
  static table at(index) noexcept { return {}; }
  static table of(std::uint32_t, const typename table::epoch_cell&) noexcept { return {}; }
  static void make_room(const typename table::epoch_cell&) noexcept {}
  static void forget_pins() noexcept {}
};

}  // namespace brickprof::inline v1::detail
