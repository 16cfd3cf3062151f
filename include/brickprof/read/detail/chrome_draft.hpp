#pragma once
/// \file
/// A trace while it is being read. Events refer forwards and back, so most steps need all of it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <brickprof/profile/from_events.hpp>
#include <brickprof/read/detail/chrome_dialects.hpp>
#include <brickprof/read/detail/chrome_tracks.hpp>
#include <brickprof/read/options.hpp>

namespace brickprof::inline v1::detail {

constexpr std::uint64_t time_between(std::int64_t from, std::int64_t to) noexcept {
  return to > from ? static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from) : 0;
}

constexpr std::int64_t signed_start(const event& each) noexcept {
  return static_cast<std::int64_t>(each.start);
}

/// Until `move_to_zero`, an event's `start` is a signed time. Until `chrome_tracks::assign_ids`, its `thread`
/// is a track's index.
class chrome_draft {
 public:
  static constexpr std::uint16_t unknown_device = UINT16_MAX;

  struct flow_point {
    std::uint64_t flow = 0;
    std::int64_t time = 0;
    std::uint32_t track = 0;
    bool drawn = false;  ///< One launch may start many kernels, as with a CUDA graph.
  };

  profile& result;
  const read_options& options;
  chrome_tracks tracks;
  std::vector<flow_point> flow_starts;
  std::vector<flow_point> flow_ends;
  std::vector<std::size_t> also_steps;  ///< The scopes that are steps too, by index.
  std::int64_t earliest = std::numeric_limits<std::int64_t>::max();
  std::int64_t latest = std::numeric_limits<std::int64_t>::min();
  std::int64_t children_first_votes = 0;  ///< Above 0 if the tool writes a slice when it ends.
  bool is_own = false;
  bool dropped_events = false;  ///< Then `earliest` may be the time of none.

  chrome_draft(profile& into, const read_options& settings) : result(into), options(settings) {}

  std::vector<event>& events() { return result.timeline.events; }

  std::uint32_t label_of(std::string_view name, std::string_view category, std::string_view unit = {}) {
    const std::size_t hash = std::hash<std::string_view>{}(name) + category.size();
    if (const auto cached = labels_.find(hash); cached != labels_.end()) {
      const event_label& label = result.timeline.labels[cached->second];
      if (label.name == name && label.category == category && label.unit == unit) return cached->second;
    }
    const std::uint32_t label = result.timeline.intern(name, category, unit);
    if (label == meanings_.size()) meanings_.emplace_back(name, category);
    return labels_[hash] = label;
  }

  [[nodiscard]] const label_meaning& meaning_of(const event& slice) const { return meanings_[slice.label]; }

  /// Makes a scope what its role says it is. A step keeps its name until `name_steps`.
  void cast(event& slice, slice_role role) {
    if (role == slice_role::device) {
      slice.kind = meaning_of(slice).on_device;
      slice.direction = meaning_of(slice).direction;
    } else if (role == slice_role::step || role == slice_role::outermost_step) {
      slice.kind = event_kind::step;
    } else if (role == slice_role::annotation || role == slice_role::profiler) {
      slice.kind = event_kind::span;
      slice.amount = role == slice_role::profiler ? slice.duration : 0;
      slice.label = label_of(std::string{result.timeline.label_of(slice).name}, annotation_category);
    }
  }

  /// Lets an event whose arguments were just added use an equal run of earlier ones instead. Tags and work
  /// repeat from step to step, and would otherwise be most of the memory.
  void share_arguments(event& owner) {
    if (options.arguments || owner.argument_count == 0) return;
    std::vector<argument>& all = result.timeline.arguments;
    std::size_t hash = 0;
    for (const argument& each : result.timeline.arguments_of(owner)) {
      hash = (hash + each.bits + each.key.size()) * 1'000'003 + std::hash<std::string_view>{}(each.text);
    }
    constexpr std::size_t remembered = 65'521;
    recent_arguments_.resize(remembered);
    const std::uint32_t earlier = std::exchange(recent_arguments_[hash % remembered], owner.first_argument);
    const auto same = [](const argument& a, const argument& b) {
      return std::tie(a.bits, a.type, a.role, a.key, a.text) ==
             std::tie(b.bits, b.type, b.role, b.key, b.text);
    };
    if (earlier + owner.argument_count <= owner.first_argument &&
        std::equal(all.begin() + owner.first_argument, all.end(), all.begin() + earlier, same)) {
      all.resize(owner.first_argument);
      owner.first_argument = recent_arguments_[hash % remembered] = earlier;
    }
  }

  /// Gives an event a copy of its arguments at the end of the timeline's, so that more can follow.
  void reopen_arguments(event& owner) {
    std::vector<argument>& all = result.timeline.arguments;
    const std::uint32_t first = std::exchange(owner.first_argument, static_cast<std::uint32_t>(all.size()));
    for (std::uint32_t at = 0; at < owner.argument_count; ++at) all.push_back(all[first + at]);
  }

  void warn(std::uint64_t count, std::string_view one, std::string_view many) {
    if (count > 0)
      result.warnings.push_back(std::to_string(count).append(" ").append(count == 1 ? one : many));
  }

  /// Times past 2001 as Unix time are taken to be that.
  /// \param base_ns The Unix time of the trace's time 0; 0 if it does not say.
  void move_to_zero(std::int64_t base_ns) {
    constexpr std::int64_t year_2001 = 1'000'000'000'000'000'000;
    if (events().empty()) return;
    if (dropped_events) {
      earliest = signed_start(events().front());
      for (const event& each : events()) earliest = std::min(earliest, signed_start(each));
    }
    const std::int64_t origin = is_own ? std::min<std::int64_t>(earliest, 0) : earliest;
    for (event& each : events()) each.start = time_between(origin, signed_start(each));
    if (base_ns != 0 || origin > year_2001) result.wall_base_ns = std::max<std::int64_t>(base_ns + origin, 0);
  }

  /// Sorts small keys and then moves each event once, which is several times faster than `timeline::sort`.
  void sort_events() {
    struct key {
      std::uint64_t start;
      std::size_t index;
    };
    std::vector<event>& all = events();
    std::vector<key> keys;
    keys.reserve(all.size());
    for (const event& each : all) keys.push_back({each.start, keys.size()});
    std::sort(keys.begin(), keys.end(), [&](const key& a, const key& b) {
      return a.start != b.start ? a.start < b.start : rank_of(a.index) < rank_of(b.index);
    });
    for (std::size_t first = 0; first < all.size(); ++first) {
      const event held = all[first];
      std::size_t at = first;
      for (; keys[at].index != first; at = std::exchange(keys[at].index, at)) all[at] = all[keys[at].index];
      all[at] = held;
      keys[at].index = at;
    }
  }

 private:
  /// Among events that start together, what encloses comes first.
  [[nodiscard]] std::pair<std::uint64_t, std::size_t> rank_of(std::size_t index) const noexcept {
    const event& each = result.timeline.events[index];
    if (is_own || each.kind == event_kind::step || (on_device(each.kind) && meaning_of(each).is_control_flow))
      return {~each.duration, index};
    const bool later_first = children_first_votes > 0 && each.kind == event_kind::scope;
    return {~each.duration, later_first ? ~index : index + result.timeline.events.size()};
  }

  std::unordered_map<std::size_t, std::uint32_t> labels_;  ///< A cache before `timeline::intern`, by hash.
  std::vector<label_meaning> meanings_;                    ///< By label.
  std::vector<std::uint32_t> recent_arguments_;            ///< Where a run of them begins, by its hash.
};

}  // namespace brickprof::inline v1::detail
