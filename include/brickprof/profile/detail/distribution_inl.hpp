#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include <range/v3/numeric/accumulate.hpp>

#include <brickprof/detail/finite.hpp>
#include <brickprof/profile/distribution.hpp>

namespace brickprof::inline v1 {

BRICKPROF_DETAIL_API void distribution::add(std::uint64_t duration_ns) {
  ++buckets[log_buckets::middle(log_buckets::index(duration_ns))];
}

BRICKPROF_DETAIL_API std::uint64_t distribution::count() const {
  return ranges::accumulate(buckets, std::uint64_t{0}, ranges::plus{}, &bucket_map::value_type::second);
}

BRICKPROF_DETAIL_API std::optional<double> distribution::quantile_ns(double fraction) const {
  if (!detail::is_finite(fraction) || fraction < 0 || fraction > 1) return std::nullopt;
  // The product can land a hair above a whole number (0.07 * 100), which would move the rank by one.
  const double rank = std::ceil(fraction * static_cast<double>(count()) * (1 - 1e-15));
  std::uint64_t seen = 0;
  for (const auto& [middle, samples] : buckets) {
    seen += samples;
    if (static_cast<double>(seen) >= rank) return middle;
  }
  return std::nullopt;
}

BRICKPROF_DETAIL_API distribution& distribution::operator+=(const distribution& other) {
  for (const auto& [middle, samples] : other.buckets) buckets[middle] += samples;
  return *this;
}

BRICKPROF_DETAIL_API distribution& distribution::operator-=(const distribution& earlier) {
  for (const auto& [middle, samples] : bucket_map(earlier.buckets)) {
    const auto found = buckets.find(middle);
    if (found == buckets.end()) continue;
    found->second -= std::min(found->second, samples);
    if (found->second == 0) buckets.erase(found);
  }
  return *this;
}

}  // namespace brickprof::inline v1
