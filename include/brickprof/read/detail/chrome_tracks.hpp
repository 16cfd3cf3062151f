#pragma once
/// \file
/// A trace's processes and tracks, whose ids may be any number or string.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <brickprof/profile/profile.hpp>
#include <brickprof/read/detail/json_token.hpp>

namespace brickprof::inline v1::detail {

/// Hands out the id that is asked for, or a free one if that is taken or no number.
class id_pool {
 public:
  static constexpr std::uint32_t first_spare = 1U << 23U;  ///< Above any id that Linux gives.

  std::uint32_t take(std::optional<std::uint32_t> wanted) {
    if (wanted && taken_.insert(*wanted).second) return *wanted;
    while (!taken_.insert(spare_).second) ++spare_;
    return spare_;
  }

 private:
  std::set<std::uint32_t> taken_;
  std::uint32_t spare_ = first_spare;
};

struct chrome_track {
  std::string pid;
  std::string tid;
  std::uint32_t stream = 0;  ///< For device events that name none.
  std::string name = {};
  std::optional<std::uint32_t> own_thread = std::nullopt;  ///< brickprof draws one thread on several tracks.
  std::int64_t last_start = 0;                             ///< Of the complete slice before this one.
  std::int64_t last_end = -1;

  /// An id that is not a number serves as a name.
  [[nodiscard]] std::string_view title() const noexcept {
    return name.empty() && !own_thread && !whole_number<double>(tid) ? tid : name;
  }
};

class chrome_tracks {
 public:
  std::vector<chrome_track> all;
  name_map<std::string> process_names;  ///< By pid.

  std::uint32_t index_of(std::string_view pid, std::string_view tid) {
    if (last_ < all.size() && all[last_].tid == tid && all[last_].pid == pid) return last_;
    key_.assign(pid).append(1, '\0').append(tid);
    const auto [found, is_new] = indices_.try_emplace(key_, static_cast<std::uint32_t>(all.size()));
    if (is_new) {
      const std::uint32_t stream =
          whole_number<std::uint32_t>(tid).value_or(id_pool::first_spare + found->second);
      all.push_back({std::string{pid}, std::string{tid}, stream});
    }
    return last_ = found->second;
  }

  /// An id that is not a number serves as a name.
  [[nodiscard]] std::string_view process_name(const chrome_track& track) const {
    const auto named = process_names.find(track.pid);
    if (named != process_names.end()) return named->second;
    return whole_number<double>(track.pid) ? std::string_view{} : track.pid;
  }

  /// Turns the track indices in `event::thread` into ids, and lists the threads and processes in use.
  void assign_ids(profile& result) {
    std::vector<bool> used(all.size());
    for (const event& each : result.timeline.events) used[each.thread] = true;
    id_pool thread_ids;
    id_pool process_ids;
    name_map<std::uint32_t> processes;
    std::set<std::uint32_t> listed;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ids(all.size());
    for (const chrome_track& track : all) {
      if (track.own_thread) thread_ids.take(track.own_thread);
    }
    for (std::size_t at = 0; at < all.size(); ++at) {
      const chrome_track& track = all[at];
      if (!used[at] && !track.own_thread) continue;
      const auto [process, is_new] = processes.try_emplace(track.pid);
      if (is_new) {
        process->second = process_ids.take(whole_number<std::uint32_t>(track.pid));
        result.processes.push_back({process->second, std::string{process_name(track)}});
      }
      const std::uint32_t id =
          track.own_thread ? *track.own_thread : thread_ids.take(whole_number<std::uint32_t>(track.tid));
      ids[at] = {id, process->second};
      if (!listed.insert(id).second) continue;
      thread_stats& thread = result.threads.emplace_back();
      thread.id = id;
      thread.process = process->second;
      thread.name = track.name;
      if (thread.name.empty() && !track.own_thread && track.tid != std::to_string(id)) {
        thread.name = whole_number<double>(track.tid) ? "thread " + track.tid : track.tid;
      }
    }
    for (event& each : result.timeline.events) std::tie(each.thread, each.process) = ids[each.thread];
  }

 private:
  std::unordered_map<std::string, std::uint32_t> indices_;
  std::string key_;
  std::uint32_t last_ = 0;
};

}  // namespace brickprof::inline v1::detail
