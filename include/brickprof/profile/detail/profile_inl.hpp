#pragma once

#include <string_view>

#include <range/v3/algorithm/find.hpp>

#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1 {

BRICKPROF_DETAIL_API const brick_stats* profile::find(std::string_view name_or_alias) const {
  const auto alias = aliases.find(name_or_alias);
  return brick_table::find(alias == aliases.end() ? name_or_alias : alias->second);
}

BRICKPROF_DETAIL_API const metric_stats* profile::find_metric(std::string_view metric_name) const {
  const auto found = ranges::find(metrics, metric_name, &metric_stats::name);
  return found == metrics.end() ? nullptr : &*found;
}

BRICKPROF_DETAIL_API bool profile::lacks_steps() const {
  return (sampling && sampling->untimed_steps > 0) ||
         ranges::find(losses, detail::untimed_steps_loss, &loss_stats::what) != losses.end();
}

BRICKPROF_DETAIL_API double profile::sampling_error() const {
  double errors = 0;
  double totals = 0;
  for (const brick_stats& brick : bricks) {
    errors += brick.error_ns().value_or(0);
    totals += brick.untimed ? static_cast<double>(brick.total_ns) : 0;
  }
  return totals > 0 ? errors / totals : 0;
}

}  // namespace brickprof::inline v1
