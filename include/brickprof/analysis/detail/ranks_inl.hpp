#pragma once
/// \file
/// The bodies of ranks.hpp.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/detail/categories.hpp>
#include <brickprof/analysis/ranks.hpp>
#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/profile/detail/lower_case.hpp>

namespace brickprof::inline v1 {

namespace detail {

/// 3 for "rank 3", "run.rank-3.json" or "Rank3".
inline std::optional<std::uint32_t> rank_in(std::string_view text) {
  const std::string lower = lower_case(text);
  std::size_t at = lower.rfind("rank");
  if (at == std::string::npos) return std::nullopt;
  at = std::min(lower.find_first_not_of(" -_.=", at + 4), lower.size());
  std::uint32_t rank = 0;
  const auto parsed = std::from_chars(lower.data() + at, lower.data() + lower.size(), rank);
  return parsed.ec == std::errc{} ? std::optional{rank} : std::nullopt;
}

inline std::vector<std::uint32_t> rank_numbers(std::span<const profile> ranks) {
  std::vector<std::uint32_t> numbers;
  for (const profile& each : ranks) {
    std::optional<std::uint32_t> named;
    for (const process_info& process : each.processes) named = named ? named : rank_in(process.name);
    if (!named) named = rank_in(each.name);
    if (named) numbers.push_back(*named);
  }
  if (std::set(numbers.begin(), numbers.end()).size() == ranks.size()) return numbers;
  numbers.clear();
  for (std::uint32_t place = 0; place < ranks.size(); ++place) numbers.push_back(place);
  return numbers;
}

/// When a profile's stretch began in Unix time; 0 if unknown.
inline std::uint64_t wall_begin(const profile& of) {
  return of.wall_base_ns > 0 ? saturating_add(static_cast<std::uint64_t>(of.wall_base_ns), of.begin_ns) : 0;
}

inline std::uint64_t first_wall_begin(std::span<const profile> ranks) {
  std::uint64_t first = 0;
  for (const profile& each : ranks) {
    if (wall_begin(each) != 0 && (first == 0 || wall_begin(each) < first)) first = wall_begin(each);
  }
  return first;
}

/// Between ranks, a barrier is a wait for the others too.
inline bool waits_for_ranks(const brick_stats& brick, const analysis_options& options) {
  return communicates(brick, options) || lower_case(brick.name).find("barrier") != std::string::npos;
}

/// Fills in what a rank needs to keep its own figures in a sum.
inline void keep_apart(profile& part) {
  if (part.device) part.devices = summarize_devices(part);
  part.device.reset();
  if (part.threads.empty() && !part.bricks.empty())
    part.threads.push_back({part, 0, part.processes.empty() ? 0 : part.processes.front().id, {}});
}

/// Gives a rank's threads and processes ids that follow those of the ranks before it.
struct rank_renumbering {
  std::uint32_t threads = 0;
  std::uint32_t processes = 0;

  void apply(profile& part, std::uint32_t rank) {
    std::map<std::uint32_t, std::uint32_t> thread_ids;
    std::map<std::uint32_t, std::uint32_t> process_ids;
    const auto renumber = [](auto& ids, std::uint32_t& used, std::uint32_t& id) {
      const auto [found, is_new] = ids.try_emplace(id, used + 1);
      used += is_new ? 1 : 0;
      id = found->second;
    };
    const std::uint32_t first_process = processes + 1;
    std::map<std::uint32_t, process_info> known;
    for (process_info& process : part.processes) {
      renumber(process_ids, processes, process.id);
      known[process.id] = process;
    }
    for (thread_stats& thread : part.threads) {
      renumber(thread_ids, threads, thread.id);
      renumber(process_ids, processes, thread.process);
    }
    for (slow_step& step : part.slowest_steps) renumber(thread_ids, threads, step.thread);
    for (device_stats& device : part.devices) renumber(process_ids, processes, device.process);
    for (event& each : part.timeline.events) {
      renumber(thread_ids, threads, each.thread);
      renumber(process_ids, processes, each.process);
    }
    part.processes.clear();
    const std::string label = concat({"rank ", integer_text(rank)});
    for (std::uint32_t id = first_process; id <= processes; ++id) {
      process_info& process = part.processes.emplace_back(std::move(known[id]));
      process.id = id;
      if (rank_in(process.name) != rank)
        process.name = process.name.empty() ? label : concat({label, ": ", process.name});
      if (process.elapsed_ns == 0) process.elapsed_ns = part.elapsed_ns();
    }
  }
};

/// The rank with the most or least of `time`, and the median of the others.
inline std::pair<std::size_t, std::uint64_t> extreme_and_median(const std::vector<rank_stats>& ranks,
                                                                std::uint64_t rank_stats::* time, bool most) {
  const std::vector<std::size_t> order = sorted_indices(ranks.size(), [&](std::size_t a, std::size_t b) {
    return most ? ranks[a].*time > ranks[b].*time : ranks[a].*time < ranks[b].*time;
  });
  return {order.front(), ranks[order[(order.size() + 1) / 2]].*time};
}

inline void name_straggler(rank_comparison& result, double least_share) {
  const auto [waited_for, usual_wait] =
      extreme_and_median(result.ranks, &rank_stats::communication_ns, false);
  const auto [busiest, usual_work] = extreme_and_median(result.ranks, &rank_stats::work_ns, true);
  const double least_ns = std::max(1.0, least_share * (real(usual_wait) + real(usual_work)));
  const std::uint64_t own_wait = result.ranks[waited_for].communication_ns;
  // A collective ends for all at once, so whoever arrives last spends least in it. That needs no common
  // clock.
  if (own_wait > 0 && real(usual_wait - own_wait) >= least_ns) {
    result.straggler = waited_for;
  } else if (real(result.ranks[busiest].work_ns - usual_work) >= least_ns) {
    result.straggler = busiest;
  } else {
    result.evidence = concat({"No straggler: no rank differs from the others' median by ",
                              percent_text(least_share), " of its time."});
    return;
  }
  const rank_stats& slow = result.ranks[*result.straggler];
  std::vector<rank_stats> others = result.ranks;
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(*result.straggler));
  const auto median = [&](std::uint64_t rank_stats::* time) {
    sort_rows(others, [&](const rank_stats& a, const rank_stats& b) { return a.*time < b.*time; });
    return duration_text(others[others.size() / 2].*time);
  };
  result.evidence =
      concat({"The straggler is rank ", integer_text(slow.rank), slow.name.empty() ? "" : " (", slow.name,
              slow.name.empty() ? "" : ")", ". It worked for ", duration_text(slow.work_ns),
              "; the others' median is ", median(&rank_stats::work_ns), "."});
  if (usual_wait == 0) return;
  result.evidence += concat({" It spent ", duration_text(slow.communication_ns),
                             " in communication; they spent ", median(&rank_stats::communication_ns), "."});
}

}  // namespace detail

BRICKPROF_DETAIL_API rank_comparison compare_ranks(std::span<const profile> ranks,
                                                   const analysis_options& options) {
  rank_comparison result;
  const std::vector<std::uint32_t> numbers = detail::rank_numbers(ranks);
  const std::uint64_t first_begin = detail::first_wall_begin(ranks);
  std::vector<device_summary> devices;
  for (const profile& each : ranks) {
    if (const std::optional<device_summary> device = summarize_device(each)) devices.push_back(*device);
  }
  for (std::size_t at = 0; at < ranks.size(); ++at) {
    rank_stats row{numbers[at], ranks[at].name};
    if (detail::wall_begin(ranks[at]) != 0) row.start_ns = detail::wall_begin(ranks[at]) - first_begin;
    for (const brick_stats& brick : share_basis(ranks[at]).bricks) {
      std::uint64_t& sum = detail::waits_for_ranks(brick, options) ? row.communication_ns : row.work_ns;
      sum = detail::saturating_add(sum, brick.self_ns);
    }
    if (devices.size() == ranks.size()) {
      row.work_ns = devices[at].compute_ns;
      if (devices[at].communication_ns > 0) row.communication_ns = devices[at].communication_ns;
    }
    result.ranks.push_back(std::move(row));
  }
  if (ranks.size() < 2) {
    result.evidence = "No straggler: there is no other rank to compare with.";
  } else {
    detail::name_straggler(result, options.warning_saving);
  }
  return result;
}

BRICKPROF_DETAIL_API profile merge_ranks(std::vector<profile> ranks) {
  if (ranks.empty()) return {};
  const std::vector<std::uint32_t> numbers = detail::rank_numbers(ranks);
  const std::uint64_t first_begin = detail::first_wall_begin(ranks);
  const std::size_t count = ranks.size();
  const bool has_events =
      std::any_of(ranks.begin(), ranks.end(), [](const profile& each) { return each.has_events; });
  detail::rank_renumbering ids;
  for (std::size_t at = 0; at < count; ++at) {
    profile& part = ranks[at];
    if (count > 1) detail::keep_apart(part);
    ids.apply(part, numbers[at]);
    const std::string label = detail::concat({"Rank ", detail::integer_text(numbers[at])});
    if (count > 1) {
      for (std::string& warning : part.warnings) warning = detail::concat({label, ": ", warning});
    }
    if (has_events && !part.has_events)
      part.warnings.push_back(label + " has statistics and no events, so it is not on the timeline.");
    if (count == 1 || detail::wall_begin(part) != 0) continue;
    part.wall_base_ns = static_cast<std::int64_t>(detail::saturating_sub(first_begin, part.begin_ns));
    if (part.has_events)
      part.warnings.push_back(label + " has no wall-clock time, so it is not aligned with the others.");
  }
  // In pairs, because each sum sorts its events.
  for (std::size_t stride = 1; stride < count; stride *= 2) {
    for (std::size_t at = 0; at + stride < count; at += 2 * stride) {
      ranks[at] = std::move(ranks[at]) + std::exchange(ranks[at + stride], {});
    }
  }
  if (count > 1) ranks.front().name = std::to_string(count) + " ranks";
  return std::move(ranks.front());
}

}  // namespace brickprof::inline v1
