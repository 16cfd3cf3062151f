#pragma once
// One profiler type for nearly every test: each new one costs seconds of compile time.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <brickprof/report.hpp>

#include "support/catch.hpp"

namespace probe_test {

namespace bp = brickprof;

struct list : bp::bricks<bp::brick<"A">, bp::brick<"B">, bp::brick<"C">> {};

using verbose = bp::profiler<list, bp::preset::verbose, bp::clock::manual, bp::storage::ring<256>,
                             bp::dynamic_names<16, 512>, bp::probe::basic_allocations<3>,
                             bp::probe::basic_shapes<8, 32>, bp::probe::perf_events<bp::perf::page_faults>>;

inline constexpr double absent = -1;

inline double value(const bp::profile& result, std::string_view brick, std::string_view name) {
  const bp::brick_stats* const stats = result.find(brick);
  for (const bp::column_info& each : result.columns) {
    if (stats != nullptr && each.name == name) return stats->value_of(each).value_or(absent);
  }
  return absent;
}

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline void expect_none(const std::string& faults) {
  INFO(faults);
  CHECK(faults.empty());
}

inline std::string why_not(const bp::profile& result, std::string_view what) {
  const auto found = result.unavailable.find(what);
  return found == result.unavailable.end() ? "" : found->second;
}

inline std::uint64_t count_lost(const bp::profile& result, std::string_view what) {
  for (const bp::loss_stats& each : result.losses) {
    if (has(each.what, what)) return each.count;
  }
  return 0;
}

}  // namespace probe_test
