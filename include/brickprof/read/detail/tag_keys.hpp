#pragma once
/// \file
/// Which arguments of a trace's events are tags, whether it says so or not.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1::detail {

inline bool is_tag_key(std::string_view key, const std::vector<std::string>& asked) {
  return key == "phase" || key == "layer" ||
         (!asked.empty() && std::find(asked.begin(), asked.end(), key) != asked.end());
}

inline void warn_of_unknown_tags(profile& result, const std::vector<std::string>& asked) {
  for (const std::string& key : asked) {
    const auto is_tag = [&](const argument& each) {
      return each.role == argument_role::tag && each.key == key;
    };
    const auto has_tag = [&](const tag_group& group) { return group.tags.contains(key); };
    if (std::none_of(result.tag_groups.begin(), result.tag_groups.end(), has_tag) &&
        std::none_of(result.timeline.arguments.begin(), result.timeline.arguments.end(), is_tag)) {
      result.warnings.push_back("No event has a tag or an argument \"" + key + "\" to group by.");
    }
  }
}

}  // namespace brickprof::inline v1::detail
