#pragma once
/// \file
/// What a slice of another tool's trace is, or has, because of the slices around it. The events must be
/// sorted.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <brickprof/read/detail/chrome_draft.hpp>
#include <brickprof/read/detail/chrome_times.hpp>

namespace brickprof::inline v1::detail {

/// Tools that round start and duration apart let a child run a little past its parent.
inline bool holds_most_of(const event& outer, const event& later) noexcept {
  return later.end() - later.duration / 2 <= outer.end();
}

/// Gives the steps their one name. A step that lies in another and may be a scope becomes one.
inline void name_steps(chrome_draft& draft) {
  std::unordered_map<std::uint32_t, const event*> latest;
  for (event& each : draft.events()) {
    if (each.kind != event_kind::step) continue;
    const event*& outer = latest[each.thread];
    if (outer != nullptr && each.start < outer->end() && holds_most_of(*outer, each) &&
        draft.meaning_of(each).role() == slice_role::plain &&
        draft.result.timeline.label_of(each).name != step_name) {
      each.kind = event_kind::scope;
    } else {
      each.label = draft.label_of(step_name, {});
      outer = &each;
    }
  }
}

/// Makes annotations of a profiler's own spans, and of control flow whose ops are listed too.
inline void annotate_enclosing_slices(chrome_draft& draft) {
  struct own_span {
    const event* slice;
    std::uint32_t label;  ///< Before it became an annotation.
  };
  std::unordered_map<std::uint32_t, own_span> profiling;
  std::map<stream_key, event*> control_flow;
  const std::vector<event_label>& labels = draft.result.timeline.labels;
  for (event& each : draft.events()) {
    if (each.kind == event_kind::scope) {
      const auto own = profiling.find(each.thread);
      if (own != profiling.end() && each.start < own->second.slice->end() &&
          holds_most_of(*own->second.slice, each) &&
          labels[own->second.label].category == labels[each.label].category) {
        draft.cast(each, slice_role::annotation);
      } else if (draft.meaning_of(each).role() == slice_role::profiler) {
        profiling[each.thread] = {&each, each.label};
        draft.cast(each, slice_role::profiler);
      }
    } else if (on_device(each.kind) && each.duration > 0) {
      if (const auto open = control_flow.find(stream_of(each)); open != control_flow.end()) {
        if (holds_most_of(*open->second, each)) draft.cast(*open->second, slice_role::annotation);
        control_flow.erase(open);
      }
      if (draft.meaning_of(each).is_control_flow) control_flow[stream_of(each)] = &each;
    }
  }
}

inline bool is_tag(const argument& each) noexcept { return each.role == argument_role::tag; }

/// Adds the tags of `outer` whose keys `inner` lacks.
inline void inherit_tags(chrome_draft& draft, const event& outer, event& inner) {
  timeline& line = draft.result.timeline;
  const std::span<const argument> offered = line.arguments_of(outer);
  if (inner.argument_count == 0 && std::all_of(offered.begin(), offered.end(), is_tag)) {
    inner.first_argument = outer.first_argument;
    inner.argument_count = outer.argument_count;
    return;
  }
  bool is_open = false;
  for (std::size_t at = outer.first_argument; at < outer.first_argument + outer.argument_count; ++at) {
    const std::span<const argument> own = line.arguments_of(inner);
    const auto same_key = [&](const argument& each) { return each.key == line.arguments[at].key; };
    if (!is_tag(line.arguments[at]) || std::any_of(own.begin(), own.end(), same_key)) continue;
    if (!std::exchange(is_open, true)) draft.reopen_arguments(inner);
    line.arguments.push_back(line.arguments[at]);
    ++inner.argument_count;
  }
  if (is_open) draft.share_arguments(inner);
}

/// Scopes, steps and launches take the tags of the scope or the step around them on their thread.
inline void inherit_tags(chrome_draft& draft) {
  const timeline& line = draft.result.timeline;
  if (std::none_of(line.arguments.begin(), line.arguments.end(), is_tag)) return;
  std::unordered_map<std::uint32_t, std::vector<const event*>> stacks;
  for (event& each : draft.events()) {
    if (each.kind != event_kind::scope && each.kind != event_kind::step && each.kind != event_kind::launch)
      continue;
    std::vector<const event*>& open = stacks[each.thread];
    while (!open.empty() && !holds_most_of(*open.back(), each)) open.pop_back();
    if (!open.empty()) inherit_tags(draft, *open.back(), each);
    if (each.duration > 0) open.push_back(&each);
  }
}

}  // namespace brickprof::inline v1::detail
