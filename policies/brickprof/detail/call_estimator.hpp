#pragma once
// Counts one thread's untimed calls, and estimates their time.

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <brickprof/cell.hpp>
#include <brickprof/vocabulary/estimates.hpp>
#include <brickprof/work.hpp>

namespace brickprof::inline v1::detail {

/// An untimed call is given the brick's mean in the timed steps of its own step's class, in which the latest
/// weighs half. So work that drifts is followed, a long prefill stands only for steps like it, and an
/// estimate is never taken back. A call in a class that has not been timed waits until it is.
///
/// The *unit* of an estimate is a call, or a whole step for a brick whose untimed calls are not seen.
template <std::size_t Slots, bool Concurrent>
class call_estimator {
 public:
  /// The class of calls that stand for no others.
  static constexpr std::uint32_t no_class = UINT32_MAX;

  /// False if the brick must be timed.
  BRICKPROF_DETAIL_INLINE bool try_count(std::size_t slot) noexcept { return counters_[slot].increment(); }

  void mark_unseen(std::uint32_t slot) noexcept { bricks_[slot].unseen.store(true); }

  /// Puts the calls counted since the last time down to a step of this class, and tells
  /// `nested(slot, self, total)` their times. Returns whether there were any.
  template <std::invocable<std::uint32_t, std::uint64_t, std::uint64_t> Nested>
  BRICKPROF_DETAIL_INLINE bool assign(std::uint32_t step_class, bool whole_step, Nested nested) noexcept {
    bool any = false;
    for (std::uint32_t at = 0; at < known_count_; ++at) {
      const std::uint32_t slot = known_[at];
      brick& own = bricks_[slot];
      const std::uint64_t calls = counted(slot);
      std::uint64_t units = calls - own.assigned;
      own.assigned = calls;
      if (own.unseen.own()) units = whole_step ? 1 : 0;
      if (units == 0) continue;
      any = true;
      if (const stratum* const like = add_units(slot, step_class, units))
        nested(slot, units * like->unit_self, units * like->unit_total);
    }
    return any;
  }

  /// `timed` is all that the brick's totals hold. What is new there was timed in a step of this class, which
  /// was timed from its start unless it `began_counting`.
  BRICKPROF_DETAIL_INLINE void learn(std::uint32_t slot, std::uint32_t step_class, const call_sums& timed,
                                     bool began_counting) noexcept {
    const brick& own = bricks_[slot];
    if (timed.calls != own.seen.calls || (own.unseen.own() && !began_counting)) {
      learn_from(slot, step_class, timed);
    } else if (own.unseen.own() && own.is_known) {
      add_units(slot, step_class, 1);
    }
  }

  /// How many untimed calls each call that was last learnt from stands for.
  [[nodiscard]] double factor(std::uint32_t slot) const noexcept { return bricks_[slot].factor; }

  /// For any thread.
  [[nodiscard]] estimate_row read(std::uint32_t slot) const noexcept {
    estimate_row row{slot};
    std::uint64_t estimated = 0;
    for (const stratum* each = bricks_[slot].first.load(); each != nullptr; each = each->next.load()) {
      std::uint64_t units = 0;
      const model known = each->read(units);
      if (known.steps == 0) continue;
      row.sums = row.sums.plus(known.estimate(units));
      row.variance += known.variance;
      estimated += units;
    }
    row.exact_calls = !bricks_[slot].unseen.load();
    row.calls = row.exact_calls ? counted(slot) : amount{row.sums.calls}.value;
    if (row.exact_calls && row.calls > estimated) row.unestimated = row.calls - estimated;
    return row;
  }

  void clear() noexcept {
    for (std::uint32_t at = 0; at < known_count_; ++at) {
      brick& own = bricks_[known_[at]];
      counters_[known_[at]].store(0);
      own.kept.store(0);
      own.first.store(nullptr);
      own.latest = nullptr;
      own.assigned = 0;
      own.is_known = false;
      own.seen = {};
    }
    for (brick& own : bricks_) {
      if (own.unseen.own()) own.unseen.store(false);
    }
    known_count_ = strata_used_ = 0;
  }

 private:
  using counter = cell<std::uint64_t, Concurrent>;
  static constexpr std::uint64_t countable = std::uint64_t{1} << 63U;

  struct model {
    call_sums settled;  // The first `settled_units`.
    call_sums unit;     // Each one after them.
    std::uint64_t settled_units;
    std::uint64_t steps;  // Those that it has learnt from.
    double variance;

    [[nodiscard]] call_sums estimate(std::uint64_t units) const noexcept {
      return settled.plus(unit, static_cast<double>(units - settled_units));
    }
  };

  /// One brick in one class of steps.
  struct stratum {
    std::uint32_t step_class;
    bool is_timed;
    counter units;
    std::uint64_t unit_self, unit_total;
    cell<stratum*, Concurrent> next;
    published<model, Concurrent> known;

    /// The units must be of the same moment as the model, or an estimate could fall later.
    [[nodiscard]] model read(std::uint64_t& units_then) const noexcept {
      model seen{};
      for (int tries = 0; tries < 1000; ++tries) {
        seen = known.read().value_or(seen);
        units_then = units.load();
        if (known.read().value_or(model{}).steps == seen.steps && units_then >= seen.settled_units)
          return seen;
      }
      units_then = seen.settled_units;
      return seen;
    }
  };

  struct brick {
    std::uint64_t assigned;
    stratum* latest;  // What `stratum_near` gave for `latest_class`.
    std::uint32_t latest_class;
    cell<stratum*, Concurrent> first;
    cell<bool, Concurrent> unseen;
    bool is_known;
    counter kept;  // Its count while it is not `countable`, when its counter means nothing.
    double factor;
    call_sums seen;
  };

  [[nodiscard]] BRICKPROF_DETAIL_INLINE std::uint64_t counted(std::uint32_t slot) const noexcept {
    const std::uint64_t value = counters_[slot].load();
    return value >= countable ? value - countable : bricks_[slot].kept.load();
  }

  void set_countable(std::uint32_t slot, bool can_count) noexcept {
    const std::uint64_t calls = counted(slot);
    bricks_[slot].kept.store(calls);
    counters_[slot].store(can_count ? countable + calls : 0);
  }

  [[nodiscard]] stratum* find(std::uint32_t slot, std::uint32_t step_class) const noexcept {
    stratum* each = bricks_[slot].first.own();
    while (each != nullptr && each->step_class != step_class) each = each->next.own();
    return each;
  }

  /// Null if there is no room.
  stratum* add(std::uint32_t slot, std::uint32_t step_class) noexcept {
    if (strata_used_ == capacity) return nullptr;
    stratum& added = strata_[strata_used_++];
    added.step_class = step_class;
    added.is_timed = false;
    added.unit_self = added.unit_total = 0;
    added.units.store(0);
    added.known.clear();
    added.next.store(bricks_[slot].first.own());
    bricks_[slot].first.store(&added);
    return &added;
  }

  /// Returns where they went; null if there is no room.
  BRICKPROF_DETAIL_INLINE stratum* add_units(std::uint32_t slot, std::uint32_t step_class,
                                             std::uint64_t units) noexcept {
    brick& own = bricks_[slot];
    if (own.latest == nullptr || own.latest_class != step_class) {
      own.latest = stratum_near(slot, step_class);
      own.latest_class = step_class;
    }
    if (own.latest != nullptr) own.latest->units.add(units);
    return own.latest;
  }

  BRICKPROF_DETAIL_OUTLINE stratum* stratum_near(std::uint32_t slot, std::uint32_t step_class) noexcept {
    stratum* waiting = nullptr;
    stratum* timed = nullptr;
    for (stratum* each = bricks_[slot].first.own(); each != nullptr; each = each->next.own()) {
      if (each->step_class == step_class) {
        if (each->is_timed) return each;
        waiting = each;
      } else if (each->is_timed && (each->step_class == step_class + 1 ||
                                    (each->step_class + 1 == step_class && timed == nullptr))) {
        timed = each;
      }
    }
    if (timed != nullptr || waiting != nullptr) return timed != nullptr ? timed : waiting;
    // The work may have changed for good, so the brick's next call is timed.
    stratum* const added = add(slot, step_class);
    if (added != nullptr) set_countable(slot, false);
    return added;
  }

  BRICKPROF_DETAIL_OUTLINE void learn_from(std::uint32_t slot, std::uint32_t step_class,
                                           const call_sums& timed) noexcept {
    brick& own = bricks_[slot];
    const call_sums fresh = timed.plus(own.seen, -1);
    own.seen = timed;
    own.factor = 0;
    own.latest = nullptr;
    if (!own.is_known) known_[known_count_++] = static_cast<std::uint16_t>(slot);
    own.is_known = true;
    stratum* like = step_class != no_class ? find(slot, step_class) : nullptr;
    if (like == nullptr && step_class != no_class) like = add(slot, step_class);
    set_countable(slot, like != nullptr);
    if (like == nullptr) return;

    const double timed_units = own.unseen.own() ? 1 : fresh.calls;
    const call_sums unit = call_sums{}.plus(fresh, 1 / timed_units);
    const std::uint64_t units = like->units.own();
    like->known.update([&](model& known) {
      const auto since = static_cast<double>(units - known.settled_units);
      if (known.steps == 0) known.unit = unit;
      // A step's squared distance from the running mean is 4/3 of its variance.
      const call_sums surprise = unit.plus(known.unit, -1);
      const double error = since * surprise.total;
      known = {known.estimate(units), known.unit.plus(surprise, 0.5), units, known.steps + 1,
               known.variance + 0.75 * error * error};
      like->unit_self = amount{known.unit.self}.value;
      like->unit_total = amount{known.unit.total}.value;
      own.factor = since / timed_units;
    });
    like->is_timed = true;
  }

  static constexpr std::size_t capacity = 4 * Slots + 256;

  counter counters_[Slots];  // With `countable` set, the rest is the count.
  std::uint32_t known_count_;
  std::uint32_t strata_used_;
  std::uint16_t known_[Slots];  // The bricks that have been timed.
  brick bricks_[Slots];
  stratum strata_[capacity];
};

}  // namespace brickprof::inline v1::detail
