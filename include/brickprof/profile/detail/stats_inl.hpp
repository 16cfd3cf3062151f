#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include <range/v3/algorithm/find.hpp>
#include <range/v3/numeric/accumulate.hpp>

#include <brickprof/profile/stats.hpp>

namespace brickprof::inline v1 {

BRICKPROF_DETAIL_API std::optional<double> brick_stats::value_of(std::string_view column_name) const {
  const auto found = columns.find(column_name);
  return found == columns.end() ? std::nullopt : std::optional{found->second};
}

BRICKPROF_DETAIL_API std::optional<double> brick_stats::value_of(const column_info& which) const {
  if (which.combine != aggregate::ratio) return value_of(which.name);
  const std::optional<double> above = value_of(which.numerator);
  const std::optional<double> below = value_of(which.denominator);
  if (!above || !below || *below == 0) return std::nullopt;
  return *above / *below;
}

BRICKPROF_DETAIL_API const brick_stats* brick_table::find(std::string_view name) const {
  const auto found = ranges::find(bricks, name, &brick_stats::name);
  return found == bricks.end() ? nullptr : &*found;
}

BRICKPROF_DETAIL_API std::uint64_t brick_table::self_ns() const {
  return ranges::accumulate(bricks, std::uint64_t{0}, detail::saturating_add, &brick_stats::self_ns);
}

BRICKPROF_DETAIL_API double metric_stats::stddev() const noexcept {
  return count == 0 ? 0 : std::sqrt(squared_deviations / static_cast<double>(count));
}

}  // namespace brickprof::inline v1
