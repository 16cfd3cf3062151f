#pragma once

#include <cstdint>

#include <brickprof/profile/from_rows.hpp>

namespace brickprof::inline v1 {

BRICKPROF_DETAIL_API timing to_timing(const lean_row& row, tick_scale scale) {
  timing converted;
  converted.count = row.count;
  converted.sum_ns = converted.total_ns = scale.to_ns(row.total);
  converted.self_ns = scale.to_ns(row.self);
  converted.min_ns = scale.to_ns(row.min);
  converted.max_ns = scale.to_ns(row.max);
  return converted;
}

BRICKPROF_DETAIL_API timing to_timing(const totals_row& row, tick_scale scale) {
  timing converted = to_timing(static_cast<const lean_row&>(row), scale);
  const auto from_first = static_cast<double>(static_cast<std::int64_t>(row.sum - row.count * row.first));
  converted.sum_ns = scale.to_ns(row.sum);
  converted.squared_deviations = detail::deviations_about_mean(row.squares, from_first, row.count) *
                                 detail::ns_per_tick(scale) * detail::ns_per_tick(scale);
  converted.first_ns = scale.to_ns(row.first);
  converted.elements = row.elements;
  converted.bytes_in = row.bytes_in;
  converted.bytes_out = row.bytes_out;
  converted.flops = row.flops;
  return converted;
}

}  // namespace brickprof::inline v1
