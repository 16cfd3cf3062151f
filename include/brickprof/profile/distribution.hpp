#pragma once
/// \file
/// A histogram of durations as plain data.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <optional>

#include <boost/container/flat_map.hpp>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/log_buckets.hpp>

namespace brickprof::inline v1 {

/// Counts by duration. A bucket is known by its middle, which is within 1.6% of every sample in it, so
/// histograms from clocks of different rates merge without being binned again.
struct distribution {
  using bucket_map = boost::container::flat_map<double, std::uint64_t>;

  bucket_map buckets;  ///< Middle in nanoseconds to count.

  BRICKPROF_DETAIL_API void add(std::uint64_t duration_ns);

  [[nodiscard]] bool empty() const noexcept { return buckets.empty(); }

  [[nodiscard]] BRICKPROF_DETAIL_API std::uint64_t count() const;

  /// The nearest-rank quantile, for a fraction from 0 to 1. Empty otherwise, or without samples.
  [[nodiscard]] BRICKPROF_DETAIL_API std::optional<double> quantile_ns(double fraction) const;

  BRICKPROF_DETAIL_API distribution& operator+=(const distribution& other);

  BRICKPROF_DETAIL_API distribution& operator-=(const distribution& earlier);
};

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/profile/detail/distribution_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
