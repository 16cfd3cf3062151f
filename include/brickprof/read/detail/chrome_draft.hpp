#pragma once
/// \file
/// A trace while it is being read, and the steps that need all of it: events refer forwards and back.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <brickprof/profile/from_events.hpp>
#include <brickprof/read/detail/chrome_dialects.hpp>
#include <brickprof/read/detail/chrome_tracks.hpp>

namespace brickprof::inline v1::detail {

/// Until `finish`, an event's `thread` is a track's index and its `start` is a signed time.
class chrome_draft {
 public:
  /// The begin or the end of a slice that is written in two parts.
  struct edge {
    std::int64_t time = 0;
    std::size_t name_hash = 0;                         ///< 0 without a name.
    std::optional<std::size_t> begins = std::nullopt;  ///< The index of its event; empty for an end.
    std::uint32_t first_argument = 0;                  ///< An end's own.
    std::uint32_t argument_count = 0;
  };

  struct flow_point {
    std::uint64_t flow = 0;
    std::int64_t time = 0;
    std::uint32_t track = 0;
    bool drawn = false;  ///< One launch may start many kernels, as with a CUDA graph.
  };

  profile& result;
  chrome_tracks tracks;
  std::map<std::string, std::vector<edge>, std::less<>> edges;  ///< Edges under one key nest.
  std::vector<flow_point> flow_starts;
  std::vector<flow_point> flow_ends;
  std::int64_t earliest = std::numeric_limits<std::int64_t>::max();
  std::int64_t latest = std::numeric_limits<std::int64_t>::min();
  std::int64_t children_first_votes = 0;  ///< Above 0 if the tool writes a slice when it ends.
  bool is_own = false;

  explicit chrome_draft(profile& into) : result(into) {}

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

  /// Makes a scope what its role says it is.
  void cast(event& slice, slice_role role) {
    if (role == slice_role::device) {
      slice.kind = meaning_of(slice).on_device;
      slice.direction = meaning_of(slice).direction;
    } else if (role == slice_role::step) {
      slice.kind = event_kind::step;
      slice.label = label_of(step_name, {});
    } else if (role == slice_role::annotation) {
      slice.kind = event_kind::span;
      slice.label = label_of(std::string{result.timeline.label_of(slice).name}, annotation_category);
    }
  }

  void warn(std::uint64_t count, std::string_view one, std::string_view many) {
    if (count > 0)
      result.warnings.push_back(std::to_string(count).append(" ").append(count == 1 ? one : many));
  }

  /// \param base_ns The Unix time of the trace's time 0; 0 if it does not say.
  void finish(std::int64_t base_ns) {
    pair_edges();
    if (!is_own) {
      cast_by_track();
      link_launches();
    }
    tracks.assign_ids(result);
    if (!events().empty()) move_to_zero(base_ns);
    sort_events();
    derive_from_events(result);
  }

 private:
  std::vector<event>& events() { return result.timeline.events; }

  static std::uint64_t between(std::int64_t from, std::int64_t to) noexcept {
    return to > from ? static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from) : 0;
  }

  /// True if every end follows a begin that is no later, as the edges stand.
  static bool pair_as_written(const std::vector<edge>& list) {
    std::vector<std::int64_t> open;
    for (const edge& each : list) {
      if (each.begins) {
        open.push_back(each.time);
      } else if (open.empty() || open.back() > each.time) {
        return false;
      } else {
        open.pop_back();
      }
    }
    return true;
  }

  void close(const edge& begin, const edge& end) {
    event& slice = events()[*begin.begins];
    slice.duration = between(begin.time, end.time);
    if (end.argument_count == 0) return;
    std::vector<argument>& arguments = result.timeline.arguments;
    const auto joined = static_cast<std::uint32_t>(arguments.size());
    for (std::uint32_t at = 0; at < slice.argument_count; ++at)
      arguments.push_back(std::move(arguments[slice.first_argument + at]));
    for (std::uint32_t at = 0; at < end.argument_count; ++at)
      arguments.push_back(std::move(arguments[end.first_argument + at]));
    slice.first_argument = joined;
    slice.argument_count += end.argument_count;
  }

  void pair_edges() {
    constexpr std::size_t search_depth = 64;
    std::uint64_t unclosed = 0;
    std::uint64_t unopened = 0;
    for (auto& [key, list] : edges) {
      if (!pair_as_written(list)) {
        sort_rows(list, [](const edge& a, const edge& b) { return a.time < b.time; });
      }
      std::vector<const edge*> open;
      for (const edge& each : list) {
        if (each.begins) {
          open.push_back(&each);
        } else if (open.empty()) {
          ++unopened;
        } else {
          const auto last = open.rbegin() + static_cast<std::ptrdiff_t>(std::min(open.size(), search_depth));
          auto begin = std::find_if(open.rbegin(), last,
                                    [&](const edge* one) { return one->name_hash == each.name_hash; });
          if (begin == last || each.name_hash == 0) begin = open.rbegin();
          close(**begin, each);
          open.erase(std::next(begin).base());
        }
      }
      for (const edge* begin : open) close(*begin, {latest});
      unclosed += open.size();
    }
    warn(unclosed, "slice never ends; it is closed at the trace's last time.",
         "slices never end; they are closed at the trace's last time.");
    warn(unopened, "slice ends without a beginning, and is left out.",
         "slices end without a beginning, and are left out.");
  }

  void cast_by_track() {
    std::vector<track_meaning> meanings;
    bool has_steps = std::any_of(events().begin(), events().end(),
                                 [](const event& each) { return each.kind == event_kind::step; });
    meanings.reserve(tracks.all.size());
    for (const chrome_track& track : tracks.all) {
      slice_role& role = meanings.emplace_back(tracks.process_name(track), track.name).role;
      // Every device repeats the steps.
      if (role == slice_role::step && std::exchange(has_steps, true)) role = slice_role::annotation;
    }
    for (event& each : events()) {
      const track_meaning& meaning = meanings[each.thread];
      const bool is_repeated_step = each.kind == event_kind::step && meaning.role == slice_role::annotation;
      if (each.kind != event_kind::scope && !is_repeated_step) continue;
      cast(each, meaning.role);
      each.device = static_cast<std::uint16_t>(meaning.device);
      each.stream = meaning.stream;
    }
  }

  /// A device event belongs to the thread that launched it or, failing that, to the first that has scopes.
  void link_launches() {
    std::optional<std::uint32_t> host;
    std::vector<std::size_t> on_devices;
    for (std::size_t at = 0; at < events().size(); ++at) {
      event& each = events()[at];
      if (on_device(each.kind)) {
        on_devices.push_back(at);
        continue;
      }
      if (each.kind == event_kind::scope && !host) host = each.thread;
      if (each.flow != 0)
        flow_starts.push_back(
            {std::exchange(each.flow, 0), static_cast<std::int64_t>(each.start), each.thread});
    }
    if (on_devices.empty()) return;

    std::unordered_map<std::uint64_t, flow_point*> starts;
    for (const std::size_t at : on_devices) starts.try_emplace(flow_into(events()[at]));
    for (flow_point& start : flow_starts) {
      if (const auto wanted = starts.find(start.flow); wanted != starts.end()) wanted->second = &start;
    }
    for (const std::size_t at : on_devices) {
      event& work = events()[at];
      flow_point* start = starts[work.flow];
      work.thread = start != nullptr ? start->track : host.value_or(work.thread);
      if (start == nullptr) {
        work.flow = 0;
      } else if (!std::exchange(start->drawn, true)) {
        event launch;
        launch.kind = event_kind::launch;
        launch.start = static_cast<std::uint64_t>(start->time);
        std::tie(launch.flow, launch.label, launch.thread) = std::tie(work.flow, work.label, work.thread);
        events().push_back(launch);
      }
    }
  }

  /// Without a correlation id, a device event takes that of the arrow that ends at its start.
  std::uint64_t flow_into(event& work) {
    if (work.flow != 0) return work.flow;
    for (const flow_point& end : std::exchange(flow_ends, {})) arrows_[{end.track, end.time}] = end.flow;
    const auto arrow = arrows_.find({work.thread, static_cast<std::int64_t>(work.start)});
    return work.flow = arrow == arrows_.end() ? 0 : arrow->second;
  }

  /// Times past 2001 as Unix time are taken to be that.
  void move_to_zero(std::int64_t base_ns) {
    constexpr std::int64_t year_2001 = 1'000'000'000'000'000'000;
    const std::int64_t origin = is_own ? std::min<std::int64_t>(earliest, 0) : earliest;
    for (event& each : events()) each.start = between(origin, static_cast<std::int64_t>(each.start));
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
    const bool children_first = children_first_votes > 0 && !is_own;
    std::sort(keys.begin(), keys.end(), [&](const key& a, const key& b) {
      if (a.start != b.start) return a.start < b.start;
      const auto rank = [&](std::size_t index) {
        const bool later_first = children_first && all[index].kind == event_kind::scope;
        return std::pair{~all[index].duration, later_first ? ~index : index};
      };
      return rank(a.index) < rank(b.index);
    });
    for (std::size_t first = 0; first < all.size(); ++first) {
      const event held = all[first];
      std::size_t at = first;
      for (; keys[at].index != first; at = std::exchange(keys[at].index, at)) all[at] = all[keys[at].index];
      all[at] = held;
      keys[at].index = at;
    }
  }

  std::unordered_map<std::size_t, std::uint32_t> labels_;  ///< A cache before `timeline::intern`, by hash.
  std::vector<label_meaning> meanings_;                    ///< By label.
  std::map<std::pair<std::uint32_t, std::int64_t>, std::uint64_t> arrows_;
};

}  // namespace brickprof::inline v1::detail
