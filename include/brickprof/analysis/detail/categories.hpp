#pragma once
/// \file
/// What a brick's category says of it.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/analysis/options.hpp>
#include <brickprof/profile/collectives.hpp>
#include <brickprof/profile/detail/lower_case.hpp>
#include <brickprof/profile/stats.hpp>

namespace brickprof::inline v1::detail {

inline bool in_categories(const std::vector<std::string>& categories, const brick_stats& brick) {
  const auto same_letter = [](char a, char b) { return lower_case(a) == lower_case(b); };
  return std::any_of(categories.begin(), categories.end(), [&](const std::string& name) {
    return std::equal(name.begin(), name.end(), brick.category.begin(), brick.category.end(), same_letter);
  });
}

inline bool communicates(const brick_stats& brick, const analysis_options& options) {
  return in_categories(options.communication_categories, brick) || is_collective(brick.name);
}

}  // namespace brickprof::inline v1::detail
