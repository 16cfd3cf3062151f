#pragma once
/// \file
/// Statistics of a set of calls, and their arithmetic.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include <brickprof/profile/distribution.hpp>

namespace brickprof::inline v1 {

namespace detail {

constexpr std::uint64_t saturating_sub(std::uint64_t value, std::uint64_t part) noexcept {
  return value - std::min(value, part);
}

constexpr std::uint64_t saturating_add(std::uint64_t value, std::uint64_t part) noexcept {
  return value + std::min(part, std::numeric_limits<std::uint64_t>::max() - value);
}

/// What joining two groups adds to the sum of their squared deviations.
constexpr double between_groups(double count_a, double mean_a, double count_b, double mean_b) noexcept {
  return (mean_a - mean_b) * (mean_a - mean_b) * count_a * count_b / (count_a + count_b);
}

}  // namespace detail

/// Rates are empty where no work was declared or no time passed.
struct timing {
  std::uint64_t count = 0;
  std::uint64_t total_ns = 0;  ///< A call inside another call of the same brick is counted once.
  std::uint64_t self_ns = 0;   ///< Less the time in nested scopes.
  std::uint64_t min_ns = 0;
  std::uint64_t max_ns = 0;
  std::uint64_t sum_ns = 0;  ///< Of every call's duration. Above `total_ns` only under recursion.
  std::optional<double> squared_deviations;  ///< Summed about the mean, in ns². Empty with `lean_totals`.
  std::optional<std::uint64_t> first_ns;     ///< The first call; over threads, the slowest first call.
  std::uint64_t elements = 0;                ///< For steps, their items.
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  double flops = 0;  ///< Not an integer: an accelerator would fill 64 bits within hours.
  distribution durations;
  bool exact_extremes = true;  ///< False after a subtraction: `min_ns` and `max_ns` are then bounds.

  /// The statistics of one call, for building a profile by hand or from a trace.
  /// \param duration_ns The call's whole duration.
  /// \param own_ns The part of it outside nested scopes.
  /// \param once_ns The part of it outside nested calls of the same brick.
  void add_call(std::uint64_t duration_ns, std::uint64_t own_ns, std::uint64_t once_ns) {
    if (count == 0) {
      first_ns = min_ns = duration_ns;
      squared_deviations = 0.0;
    } else if (squared_deviations) {
      *squared_deviations +=
          detail::between_groups(static_cast<double>(count), mean_ns(), 1, static_cast<double>(duration_ns));
    }
    ++count;
    total_ns = detail::saturating_add(total_ns, once_ns);
    self_ns = detail::saturating_add(self_ns, own_ns);
    sum_ns = detail::saturating_add(sum_ns, duration_ns);
    min_ns = std::min(min_ns, duration_ns);
    max_ns = std::max(max_ns, duration_ns);
    durations.add(duration_ns);
  }

  [[nodiscard]] double mean_ns() const noexcept {
    return count == 0 ? 0 : static_cast<double>(sum_ns) / static_cast<double>(count);
  }

  /// The population standard deviation. It means something only where `squared_deviations` is set.
  [[nodiscard]] double stddev_ns() const noexcept {
    return count == 0 ? 0 : std::sqrt(squared_deviations.value_or(0) / static_cast<double>(count));
  }

  /// Within 2% of the nearest-rank sample. Empty without a histogram.
  [[nodiscard]] std::optional<double> quantile_ns(double fraction) const {
    const std::optional<double> middle = durations.quantile_ns(fraction);
    if (!middle) return std::nullopt;
    return std::max(static_cast<double>(min_ns), std::min(*middle, static_cast<double>(max_ns)));
  }

  [[nodiscard]] std::optional<double> elements_per_second() const noexcept {
    return per_ns(static_cast<double>(elements) * 1e9);
  }

  /// Bytes in and out together, in units of 10⁹.
  [[nodiscard]] std::optional<double> gigabytes_per_second() const noexcept {
    return per_ns(static_cast<double>(bytes_in) + static_cast<double>(bytes_out));
  }

  [[nodiscard]] std::optional<double> gigaflops_per_second() const noexcept { return per_ns(flops); }

  /// Bytes in over bytes out.
  [[nodiscard]] std::optional<double> compression_ratio() const noexcept {
    if (bytes_in == 0 || bytes_out == 0) return std::nullopt;
    return static_cast<double>(bytes_in) / static_cast<double>(bytes_out);
  }

  timing& operator+=(const timing& other) {
    if (other.count == 0) return *this;
    if (count == 0) return *this = other;
    if (squared_deviations && other.squared_deviations) {
      *squared_deviations += *other.squared_deviations + spread_to(other);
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
    combine_sums(other, detail::saturating_add);
    return *this;
  }

  /// Leaves the calls made since `earlier`, which must be an earlier state of the same calls.
  timing& operator-=(const timing& earlier) {
    if (earlier.count == 0) return *this;
    if (earlier.count >= count) return *this = {};
    combine_sums(earlier, detail::saturating_sub);
    flops = std::max(0.0, flops - earlier.flops);
    if (squared_deviations && earlier.squared_deviations) {
      squared_deviations =
          std::max(0.0, *squared_deviations - *earlier.squared_deviations - spread_to(earlier));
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

 private:
  [[nodiscard]] std::optional<double> per_ns(double amount) const noexcept {
    if (amount <= 0 || total_ns == 0) return std::nullopt;
    return amount / static_cast<double>(total_ns);
  }

  [[nodiscard]] double spread_to(const timing& other) const noexcept {
    return detail::between_groups(static_cast<double>(count), mean_ns(), static_cast<double>(other.count),
                                  other.mean_ns());
  }

  void combine_sums(const timing& other, std::uint64_t (*combine)(std::uint64_t, std::uint64_t)) noexcept {
    for (const auto sum : {&timing::count, &timing::total_ns, &timing::self_ns, &timing::sum_ns,
                           &timing::elements, &timing::bytes_in, &timing::bytes_out}) {
      this->*sum = combine(this->*sum, other.*sum);
    }
  }
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
