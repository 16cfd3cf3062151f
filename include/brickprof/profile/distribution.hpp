#pragma once
/// \file
/// A histogram of durations as plain data.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include <boost/container/flat_map.hpp>
#include <range/v3/numeric/accumulate.hpp>

#include <brickprof/log_buckets.hpp>

namespace brickprof::inline v1 {

/// Counts by duration. A bucket is known by its middle, which is within 1.6% of every sample in it, so
/// histograms from clocks of different rates merge without being binned again.
struct distribution {
  using bucket_map = boost::container::flat_map<double, std::uint64_t>;

  bucket_map buckets;  ///< Middle in nanoseconds to count.

  void add(std::uint64_t duration_ns) { ++buckets[log_buckets::middle(log_buckets::index(duration_ns))]; }

  [[nodiscard]] bool empty() const noexcept { return buckets.empty(); }

  [[nodiscard]] std::uint64_t count() const {
    return ranges::accumulate(buckets, std::uint64_t{0}, ranges::plus{}, &bucket_map::value_type::second);
  }

  /// The nearest-rank quantile, for a fraction from 0 to 1. Empty otherwise, or without samples.
  [[nodiscard]] std::optional<double> quantile_ns(double fraction) const {
    if (std::isnan(fraction) || fraction < 0 || fraction > 1) return std::nullopt;
    // The product can land a hair above a whole number (0.07 * 100), which would move the rank by one.
    const double rank = std::ceil(fraction * static_cast<double>(count()) * (1 - 1e-15));
    std::uint64_t seen = 0;
    for (const auto& [middle, samples] : buckets) {
      seen += samples;
      if (static_cast<double>(seen) >= rank) return middle;
    }
    return std::nullopt;
  }

  distribution& operator+=(const distribution& other) {
    for (const auto& [middle, samples] : other.buckets) buckets[middle] += samples;
    return *this;
  }

  distribution& operator-=(const distribution& earlier) {
    for (const auto& [middle, samples] : bucket_map(earlier.buckets)) {
      const auto found = buckets.find(middle);
      if (found == buckets.end()) continue;
      found->second -= std::min(found->second, samples);
      if (found->second == 0) buckets.erase(found);
    }
    return *this;
  }
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
