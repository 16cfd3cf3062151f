#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <brickprof/profile/timeline.hpp>

namespace brickprof::inline v1 {

BRICKPROF_DETAIL_API std::optional<std::uint32_t> timeline::find_label(std::string_view name,
                                                                       std::string_view category,
                                                                       std::string_view unit) const {
  const auto found = indices_.find(label_view{name, category, unit});
  return found == indices_.end() ? std::nullopt : std::optional{found->second};
}

BRICKPROF_DETAIL_API std::uint32_t timeline::intern(std::string_view name, std::string_view category,
                                                    std::string_view unit) {
  if (const auto known = find_label(name, category, unit)) return *known;
  labels.push_back({std::string{name}, std::string{category}, std::string{unit}});
  return indices_.emplace(labels.back(), static_cast<std::uint32_t>(labels.size() - 1)).first->second;
}

BRICKPROF_DETAIL_API void timeline::add(const event_view& view) {
  event copy{view, static_cast<std::uint32_t>(arguments.size()),
             static_cast<std::uint32_t>(view.arguments.size())};
  copy.label = intern(view.name, view.category, view.unit);
  for (const argument_view& each : view.arguments) {
    arguments.push_back({std::string{each.key}, each.type, each.bits, std::string{each.text}, each.role});
  }
  events.push_back(copy);
}

BRICKPROF_DETAIL_API void timeline::sort() {
  const auto before = [](const event& a, const event& b) {
    return a.start != b.start ? a.start < b.start : a.duration > b.duration;
  };
  if (!std::is_sorted(events.begin(), events.end(), before))
    std::stable_sort(events.begin(), events.end(), before);
}

}  // namespace brickprof::inline v1
