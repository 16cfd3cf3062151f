#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <brickprof/cell.hpp>
#include <brickprof/vocabulary/estimates.hpp>

namespace brickprof::inline v1::detail {

/// For a brick's slot, how many untimed calls each of its newly timed ones stands for; negative if that is
/// not known yet.
template <class Factor>
concept slot_factor = std::invocable<const Factor&, std::uint32_t>;

/// Under `sample_steps`, the share of untimed calls that falls to each row of a storage.
template <std::size_t Rows, bool Concurrent>
class extrapolation {
 public:
  /// `timed` is all that the row has recorded.
  void extend(std::uint32_t row, const call_sums& timed, double factor) noexcept {
    entry& own = rows_[row];
    if (factor < 0 || timed.calls == own.seen.calls) return;
    own.untimed.update([&](call_sums& sums) { sums = sums.plus(timed.plus(own.seen, -1), factor); });
    own.seen = timed;
  }

  [[nodiscard]] call_sums untimed(std::uint32_t row) const noexcept {
    return rows_[row].untimed.read().value_or(call_sums{});
  }

  void clear(std::uint32_t rows_in_use) noexcept {
    for (std::uint32_t row = 0; row < rows_in_use; ++row) {
      rows_[row].seen = {};
      rows_[row].untimed.clear();
    }
  }

 private:
  struct entry {
    call_sums seen;
    published<call_sums, Concurrent> untimed;
  };

  entry rows_[Rows];
};

}  // namespace brickprof::inline v1::detail
