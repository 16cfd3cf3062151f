#pragma once
/// \file
/// What the regression check takes and returns.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brickprof::inline v1 {

struct regression_options {
  double threshold = 0.10;  ///< A smaller change is no regression: 0.10 is 10% slower.
  /// The chance that noise alone passes for a slowdown, over all rows together.
  double false_alarms = 0.05;
  double least_share = 0.001;  ///< A brick with a smaller share of the time on both sides is not judged.
  /// Each value of this tag is compared on its own too. Empty for none.
  std::string_view by = "phase";
};

/// From the worst to the least notable.
enum class change_outcome : std::uint8_t {
  slower,
  inconclusive,  ///< Over the threshold in either direction, but within the noise: more runs would tell.
  faster,
  unchanged,   ///< Within the threshold. See `time_change::is_noisy`.
  negligible,  ///< Under `least_share`.
};

/// One time on both sides. Each side is a trimmed geometric mean of its runs.
struct time_change {
  double before_ns = 0;
  double after_ns = 0;
  double change = 0;            ///< 0.2 is 20% slower. From the pairs, where runs are paired.
  std::optional<double> noise;  ///< The largest slowdown that the runs' spread explains. Empty if unknown.
  change_outcome outcome = change_outcome::unchanged;
  bool is_noisy = false;  ///< The noise exceeds the threshold, so `unchanged` may hide a regression.
};

/// A brick's self time, or its time on a device. A brick with both has two rows.
struct brick_change {
  std::string name;
  bool on_device = false;
  double share = 0;  ///< Of all bricks' time in the median run, on the side where it is larger.
  time_change per_call;
  std::optional<time_change> per_step;  ///< Empty without steps, or for a brick that is no part of them.

  /// Per step where that is known: fewer, longer calls are no regression, and more calls are one.
  [[nodiscard]] const time_change& judged() const noexcept { return per_step ? *per_step : per_call; }
};

/// A brick that ran on one side only.
struct lone_brick {
  std::string name;
  bool on_device = false;
  double per_call_ns = 0;
  double share = 0;
};

/// The steps and the bricks under one value of a tag, such as the phase "prefill".
struct tag_change {
  std::string value;
  std::optional<time_change> step;   ///< Empty unless both sides took steps under this value.
  std::vector<brick_change> bricks;  ///< Ordered as a comparison's. Shares are of this value's time.
};

struct comparison {
  std::size_t runs_before = 0;
  std::size_t runs_after = 0;
  double threshold = 0;
  std::optional<time_change> step;   ///< The mean step latency. Empty unless both sides took steps.
  std::vector<brick_change> bricks;  ///< By outcome, then by how much of the run's time changed.
  std::vector<lone_brick> added;     ///< By falling share.
  std::vector<lone_brick> vanished;  ///< By falling share.
  std::vector<std::string> notes;    ///< Whole sentences about how far to trust the result.

  std::string by = {};  ///< The key of `tag_groups`.
  /// The values that both sides have. A value that covers the whole of every run is not compared again.
  std::vector<tag_change> tag_groups = {};

  /// False if the sides have nothing in common. Treat that as an error, not as a pass.
  [[nodiscard]] bool comparable() const noexcept { return step || !bricks.empty(); }

  /// The rows with this outcome, the step's and those of `tag_groups` among them.
  [[nodiscard]] std::size_t count(change_outcome outcome) const noexcept {
    std::size_t rows = 0;
    for_each_row([&](const time_change& row) { rows += row.outcome == outcome ? 1 : 0; });
    return rows;
  }

  /// Visits the change that decides each row.
  template <std::invocable<const time_change&> Visit>
  void for_each_row(Visit visit) const {
    const auto visit_table = [&](const auto& table) {
      if (table.step) visit(*table.step);
      for (const brick_change& brick : table.bricks) visit(brick.judged());
    };
    visit_table(*this);
    for (const tag_change& group : tag_groups) visit_table(group);
  }

  /// True if any row is slower. New and vanished bricks alone are no regression.
  [[nodiscard]] bool regressed() const noexcept { return count(change_outcome::slower) > 0; }
};

[[nodiscard]] constexpr std::string_view to_string(change_outcome outcome) noexcept {
  switch (outcome) {
    case change_outcome::slower: return "slower";
    case change_outcome::inconclusive: return "inconclusive";
    case change_outcome::faster: return "faster";
    case change_outcome::unchanged: return "unchanged";
    case change_outcome::negligible: break;
  }
  return "negligible";
}

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
