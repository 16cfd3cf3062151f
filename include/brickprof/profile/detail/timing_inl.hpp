#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include <brickprof/detail/sampling_note.hpp>
#include <brickprof/profile/timing.hpp>

namespace brickprof::inline v1 {

namespace detail {

BRICKPROF_DETAIL_API double squared_deviations_of(const tick_sums& sums, std::uint64_t count) noexcept {
  if (count == 0 || sums.ticks_per_second == 0) return 0;
  const auto above_base = static_cast<double>(sums.sum % count);
  const double ticks = static_cast<double>(squares_about(sums.sum / count, count, sums.sum, sums.squares)) -
                       above_base * above_base / static_cast<double>(count);
  const double ns_per_tick = 1e9 / static_cast<double>(sums.ticks_per_second);
  return std::max(0.0, ticks) * ns_per_tick * ns_per_tick;
}

inline bool have_same_ticks(const timing& a, const timing& b) noexcept {
  return a.ticks && b.ticks && a.ticks->ticks_per_second == b.ticks->ticks_per_second;
}

inline double spread_between(const timing& a, const timing& b) noexcept {
  if (a.timed_count() == 0 || b.timed_count() == 0) return 0;
  return deviations_between_groups(static_cast<double>(a.timed_count()), a.mean_ns(),
                                   static_cast<double>(b.timed_count()), b.mean_ns());
}

inline void combine_sums(timing& into, const timing& other,
                         std::uint64_t (*combine)(std::uint64_t, std::uint64_t)) noexcept {
  for (const auto sum : {&timing::count, &timing::total_ns, &timing::self_ns, &timing::sum_ns,
                         &timing::elements, &timing::bytes_in, &timing::bytes_out}) {
    into.*sum = combine(into.*sum, other.*sum);
  }
  if (!other.untimed) return;
  untimed_calls& untimed = into.untimed ? *into.untimed : into.untimed.emplace();
  untimed.count = combine(untimed.count, other.untimed->count);
  untimed.unestimated = std::min(untimed.count, combine(untimed.unestimated, other.untimed->unestimated));
  untimed.exact_count = untimed.exact_count && other.untimed->exact_count;
}

}  // namespace detail

BRICKPROF_DETAIL_API void timing::add_call(std::uint64_t duration_ns, std::uint64_t own_ns,
                                           std::uint64_t once_ns) {
  if (count == 0) {
    first_ns = min_ns = duration_ns;
    squared_deviations = 0.0;
  } else if (squared_deviations) {
    *squared_deviations += detail::deviations_between_groups(static_cast<double>(count), mean_ns(), 1,
                                                             static_cast<double>(duration_ns));
  }
  ticks.reset();
  ++count;
  total_ns = detail::saturating_add(total_ns, once_ns);
  self_ns = detail::saturating_add(self_ns, own_ns);
  sum_ns = detail::saturating_add(sum_ns, duration_ns);
  min_ns = std::min(min_ns, duration_ns);
  max_ns = std::max(max_ns, duration_ns);
  durations.add(duration_ns);
}

BRICKPROF_DETAIL_API double timing::stddev_ns() const noexcept {
  const std::uint64_t calls = timed_count();
  return calls == 0 ? 0 : std::sqrt(squared_deviations.value_or(0) / static_cast<double>(calls));
}

BRICKPROF_DETAIL_API std::optional<double> timing::error_ns() const noexcept {
  return untimed ? std::optional{detail::margin_of(std::max(0.0, untimed->variance))} : std::nullopt;
}

BRICKPROF_DETAIL_API std::optional<double> timing::quantile_ns(double fraction) const {
  const std::optional<double> middle = durations.quantile_ns(fraction);
  if (!middle) return std::nullopt;
  return std::max(static_cast<double>(min_ns), std::min(*middle, static_cast<double>(max_ns)));
}

BRICKPROF_DETAIL_API timing& timing::operator+=(const timing& other) {
  if (other.count == 0) return *this;
  if (count == 0) return *this = other;
  if (squared_deviations && other.squared_deviations) {
    *squared_deviations += *other.squared_deviations + detail::spread_between(*this, other);
  } else {
    squared_deviations.reset();
  }
  if (detail::have_same_ticks(*this, other)) {
    ticks = {ticks->ticks_per_second, ticks->sum + other.ticks->sum, ticks->squares + other.ticks->squares};
  } else {
    ticks.reset();
  }
  // A histogram of some of the calls would give wrong quantiles for all of them.
  if (durations.empty() || other.durations.empty()) {
    durations = {};
  } else {
    durations += other.durations;
  }
  first_ns = std::max(first_ns, other.first_ns);
  min_ns = std::min(min_ns, other.min_ns);
  max_ns = std::max(max_ns, other.max_ns);
  exact_extremes = exact_extremes && other.exact_extremes;
  flops += other.flops;
  detail::combine_sums(*this, other, detail::saturating_add);
  if (other.untimed) untimed->variance += other.untimed->variance;
  return *this;
}

BRICKPROF_DETAIL_API timing& timing::operator-=(const timing& earlier) {
  if (earlier.count == 0) return *this;
  if (earlier.count >= count) return *this = {};
  detail::combine_sums(*this, earlier, detail::saturating_sub);
  flops = std::max(0.0, flops - earlier.flops);
  if (earlier.untimed) untimed->variance = std::max(0.0, untimed->variance - earlier.untimed->variance);
  if (!detail::have_same_ticks(*this, earlier)) ticks.reset();
  if (ticks) {
    ticks = {ticks->ticks_per_second, ticks->sum - earlier.ticks->sum,
             ticks->squares - earlier.ticks->squares};
    squared_deviations = detail::squared_deviations_of(*ticks, timed_count());
  } else if (squared_deviations && earlier.squared_deviations) {
    squared_deviations = std::max(
        0.0, *squared_deviations - *earlier.squared_deviations - detail::spread_between(*this, earlier));
  }
  durations -= earlier.durations;
  first_ns.reset();
  exact_extremes = false;
  if (!durations.empty()) {
    const double half_bucket = 1.0 / (2 * log_buckets::per_octave);
    const double lowest = durations.buckets.begin()->first * (1 - half_bucket);
    const double highest = std::ceil(durations.buckets.rbegin()->first * (1 + half_bucket));
    min_ns = std::max(min_ns, static_cast<std::uint64_t>(std::min(lowest, mean_ns())));
    max_ns = static_cast<std::uint64_t>(std::min(static_cast<double>(max_ns), highest));
  }
  return *this;
}

}  // namespace brickprof::inline v1
