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

}  // namespace brickprof::inline v1
