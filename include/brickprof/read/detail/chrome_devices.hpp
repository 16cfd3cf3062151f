#pragma once
/// \file
/// Finds which tracks are devices', which thread launched each device event, and which device it ran on.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <brickprof/detail/concat.hpp>
#include <brickprof/read/detail/chrome_draft.hpp>
#include <brickprof/read/detail/chrome_times.hpp>

namespace brickprof::inline v1::detail {

inline std::uint16_t device_number(std::optional<std::uint64_t> number) noexcept {
  return static_cast<std::uint16_t>(
      std::min<std::uint64_t>(number.value_or(UINT64_MAX), chrome_draft::unknown_device));
}

struct track_meaning {
  slice_role role = slice_role::plain;
  std::uint16_t device = chrome_draft::unknown_device;
  std::uint32_t stream = 0;
};

/// By the rules, and then by `--device-tracks` and `--ignore-tracks`.
inline std::vector<track_meaning> track_meanings(chrome_draft& draft) {
  std::vector<track_meaning> meanings;
  meanings.reserve(draft.tracks.all.size());
  for (const chrome_track& track : draft.tracks.all) {
    const folded_text process{draft.tracks.process_name(track)};
    const folded_text thread{track.title()};
    const auto number_after = [&](std::initializer_list<std::string_view> words) {
      const std::optional<std::uint32_t> number = process.number_after(words);
      return number ? number : thread.number_after(words);
    };
    meanings.push_back({draft.is_own ? slice_role::plain : role_of_track(process, thread),
                        device_number(number_after({"gpu", "tpu", "npu", "xpu", "device"})),
                        number_after({"stream"}).value_or(track.stream)});
  }
  const auto apply = [&](const std::vector<std::string>& texts, slice_role role, std::string_view purpose) {
    for (const std::string& text : texts) {
      const folded_text part{text};
      bool found = false;
      for (std::size_t at = 0; at < meanings.size(); ++at) {
        const chrome_track& track = draft.tracks.all[at];
        if (!folded_text{draft.tracks.process_name(track)}.has(part) && !folded_text{track.title()}.has(part))
          continue;
        meanings[at].role = role;
        found = true;
      }
      if (!found)
        draft.result.warnings.push_back(
            concat({"No process or thread has \"", text, "\" in its name, so ", purpose}));
    }
  };
  apply(draft.options.device_tracks, slice_role::device, "it marks no track as a device's.");
  apply(draft.options.ignore_tracks, slice_role::ignored, "it leaves no track out.");
  return meanings;
}

inline void cast_by_track(chrome_draft& draft) {
  std::vector<track_meaning> meanings = track_meanings(draft);
  std::vector<event>& events = draft.events();
  if (!draft.options.ignore_tracks.empty()) {
    const auto is_ignored = [&](std::uint32_t track) { return meanings[track].role == slice_role::ignored; };
    std::erase_if(events, [&](const event& each) { return is_ignored(each.thread); });
    std::erase_if(draft.flow_starts, [&](const auto& start) { return is_ignored(start.track); });
    draft.dropped_events = true;
  }
  // Every device repeats the steps.
  bool has_steps = std::any_of(events.begin(), events.end(), [&](const event& each) {
    return each.kind == event_kind::step && meanings[each.thread].role == slice_role::plain;
  });
  for (track_meaning& meaning : meanings) {
    if (meaning.role == slice_role::step && std::exchange(has_steps, true))
      meaning.role = slice_role::annotation;
  }
  for (event& each : events) {
    const track_meaning& meaning = meanings[each.thread];
    if (meaning.role == slice_role::plain) continue;
    if (each.kind == event_kind::step && meaning.role == slice_role::device &&
        (draft.is_own || draft.meaning_of(each).role() == slice_role::step)) {
      if (!draft.is_own && has_steps) draft.cast(each, slice_role::annotation);
    } else if (each.kind == event_kind::scope || each.kind == event_kind::step) {
      draft.cast(each, meaning.role);
      if (on_device(each.kind)) each.stream = meaning.stream;
      if (on_device(each.kind) && !draft.is_own) each.device = chrome_draft::unknown_device;
    }
    if (on_device(each.kind) && each.device == chrome_draft::unknown_device) each.device = meaning.device;
  }
}

/// Moves each device event from its own track to the thread that launched it.
class device_linker {
 public:
  explicit device_linker(chrome_draft& draft) : draft_(draft), events_(draft.events()) {}

  void run() {
    find_device_events();
    if (work_.empty()) return;
    link_launches();
    number_devices();
  }

 private:
  /// A process of the trace that holds devices' tracks.
  struct origin {
    std::uint32_t track = 0;                               ///< Its first.
    std::uint16_t device = chrome_draft::unknown_device;   ///< The first that its events name.
    std::optional<std::uint32_t> launcher = std::nullopt;  ///< The first track that launches on it.
  };

  struct device_event {
    std::size_t index;
    origin* from;
  };

  /// TensorFlow 1 has a process for each stream of a device: "/device:GPU:0/stream:14".
  origin& origin_of(std::uint32_t index) {
    const chrome_track& track = draft_.tracks.all[index];
    const std::string_view name = draft_.tracks.process_name(track);
    const std::size_t stream = name.find("/stream");
    const std::string key =
        stream == std::string_view::npos ? track.pid : std::string{name.substr(0, stream)};
    return origins_.try_emplace(key, origin{index}).first->second;
  }

  void find_device_events() {
    std::vector<origin*> by_track(draft_.tracks.all.size());
    for (std::size_t at = 0; at < events_.size(); ++at) {
      event& each = events_[at];
      if (on_device(each.kind)) {
        origin*& from = by_track[each.thread];
        if (from == nullptr) from = &origin_of(each.thread);
        if (from->device == chrome_draft::unknown_device) from->device = each.device;
        work_.push_back({at, from});
        continue;
      }
      if (each.kind == event_kind::scope && !host_) host_ = each.thread;
      if (each.flow != 0)
        draft_.flow_starts.push_back({std::exchange(each.flow, 0), signed_start(each), each.thread});
    }
  }

  /// Without a correlation id, a device event takes that of the arrow that ends at its start.
  std::uint64_t flow_into(event& work) {
    if (work.flow != 0) return work.flow;
    for (const auto& end : std::exchange(draft_.flow_ends, {})) arrows_[{end.track, end.time}] = end.flow;
    const auto arrow = arrows_.find({work.thread, signed_start(work)});
    return work.flow = arrow == arrows_.end() ? 0 : arrow->second;
  }

  void link_launches() {
    std::unordered_map<std::uint64_t, chrome_draft::flow_point*> starts;
    for (const device_event& each : work_) starts.try_emplace(flow_into(events_[each.index]));
    for (chrome_draft::flow_point& start : draft_.flow_starts) {
      if (const auto wanted = starts.find(start.flow); wanted != starts.end()) wanted->second = &start;
    }
    std::uint64_t too_early = 0;
    for (const device_event& each : work_) {
      event& work = events_[each.index];
      chrome_draft::flow_point* start = starts[work.flow];
      if (start == nullptr) {
        work.flow = 0;
        continue;
      }
      work.thread = start->track;
      if (!each.from->launcher) each.from->launcher = start->track;
      if (time_between(signed_start(work), start->time) > timing_slack_ns) ++too_early;
      if (std::exchange(start->drawn, true)) continue;
      event launch;
      launch.kind = event_kind::launch;
      launch.start = static_cast<std::uint64_t>(start->time);
      std::tie(launch.flow, launch.label, launch.thread) = std::tie(work.flow, work.label, work.thread);
      events_.push_back(launch);
    }
    for (const device_event& each : work_) {
      event& work = events_[each.index];
      if (work.flow == 0) work.thread = owner_without_launch(*each.from, work.thread);
    }
    draft_.warn(too_early,
                "device event starts before its launch: the device's clock and the host's disagree.",
                "device events start before their launches: the device's clock and the host's disagree.");
  }

  /// The first thread that has scopes, unless that would spread one device over several processes.
  [[nodiscard]] std::uint32_t owner_without_launch(const origin& from, std::uint32_t own_track) const {
    const std::uint32_t usual = host_.value_or(own_track);
    const std::uint32_t neighbour = from.launcher.value_or(host_.value_or(from.track));
    return pid_of(usual) == pid_of(neighbour) ? usual : neighbour;
  }

  [[nodiscard]] std::string_view pid_of(std::uint32_t track) const { return draft_.tracks.all[track].pid; }

  /// Devices from different origins may now be in one process under one number. The first keeps it.
  void number_devices() {
    using device_key =
        std::tuple<std::string_view, std::uint16_t, std::uint32_t>;  // Process, device, origin.
    std::map<device_key, std::uint16_t> numbers;
    const auto key_of = [&](const device_event& each) {
      const event& work = events_[each.index];
      const bool is_named = work.device != chrome_draft::unknown_device;
      return device_key{pid_of(work.thread), is_named ? work.device : each.from->device, each.from->track};
    };
    for (const device_event& each : work_) numbers.try_emplace(key_of(each), chrome_draft::unknown_device);
    std::set<std::pair<std::string_view, std::uint16_t>> taken;
    for (auto& [key, number] : numbers) {
      if (taken.emplace(std::get<0>(key), std::get<1>(key)).second) number = std::get<1>(key);
    }
    std::map<std::string_view, std::uint16_t> spares;
    for (auto& [key, number] : numbers) {
      if (number != chrome_draft::unknown_device) continue;
      std::uint16_t& spare = spares[std::get<0>(key)];
      while (spare != chrome_draft::unknown_device && !taken.emplace(std::get<0>(key), spare).second) ++spare;
      number = spare;
    }
    for (const device_event& each : work_) {
      const std::uint16_t number = numbers[key_of(each)];
      events_[each.index].device = number;
    }
  }

  chrome_draft& draft_;
  std::vector<event>& events_;
  std::vector<device_event> work_;
  name_map<origin> origins_;
  std::optional<std::uint32_t> host_;
  std::map<std::pair<std::uint32_t, std::int64_t>, std::uint64_t> arrows_;
};

}  // namespace brickprof::inline v1::detail
