#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include <brickprof/profile/timing.hpp>

namespace brickprof::inline v1 {

namespace detail {

inline double spread_between(const timing& a, const timing& b) noexcept {
  return deviations_between_groups(static_cast<double>(a.count), a.mean_ns(), static_cast<double>(b.count),
                                   b.mean_ns());
}

inline void combine_sums(timing& into, const timing& other,
                         std::uint64_t (*combine)(std::uint64_t, std::uint64_t)) noexcept {
  for (const auto sum : {&timing::count, &timing::total_ns, &timing::self_ns, &timing::sum_ns,
                         &timing::elements, &timing::bytes_in, &timing::bytes_out}) {
    into.*sum = combine(into.*sum, other.*sum);
  }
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
  ++count;
  total_ns = detail::saturating_add(total_ns, once_ns);
  self_ns = detail::saturating_add(self_ns, own_ns);
  sum_ns = detail::saturating_add(sum_ns, duration_ns);
  min_ns = std::min(min_ns, duration_ns);
  max_ns = std::max(max_ns, duration_ns);
  durations.add(duration_ns);
}

BRICKPROF_DETAIL_API double timing::stddev_ns() const noexcept {
  return count == 0 ? 0 : std::sqrt(squared_deviations.value_or(0) / static_cast<double>(count));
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
  return *this;
}

BRICKPROF_DETAIL_API timing& timing::operator-=(const timing& earlier) {
  if (earlier.count == 0) return *this;
  if (earlier.count >= count) return *this = {};
  detail::combine_sums(*this, earlier, detail::saturating_sub);
  flops = std::max(0.0, flops - earlier.flops);
  if (squared_deviations && earlier.squared_deviations) {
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
