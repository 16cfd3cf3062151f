#pragma once
/// \file
/// What the sections of a profile's report share.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/analysis/result.hpp>
#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/profile/order.hpp>
#include <brickprof/profile/profile.hpp>
#include <brickprof/report/model.hpp>
#include <brickprof/report/of_profile.hpp>

namespace brickprof::inline v1::detail::report {

/// How many of `count` things a limit keeps.
constexpr std::size_t kept(std::size_t count, std::size_t limit) noexcept {
  return limit == 0 ? count : std::min(count, limit);
}

/// For an amount where 0 means that there is no such thing.
constexpr std::optional<double> if_any(std::uint64_t amount) noexcept {
  return amount == 0 ? std::nullopt : std::optional{real(amount)};
}

/// The positions of the weights, the heaviest first. Equal ones keep their order.
inline std::vector<std::size_t> by_falling(const std::vector<std::uint64_t>& weights) {
  return sorted_indices(weights.size(),
                        [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
}

/// The place of each weight in that order.
inline std::vector<std::size_t> ranks_of(const std::vector<std::uint64_t>& weights) {
  const std::vector<std::size_t> order = by_falling(weights);
  std::vector<std::size_t> ranks(order.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

/// What threads and devices are called: after their process, where there are several.
class place_names {
 public:
  explicit place_names(const profile& run) {
    for (const process_info& process : run.processes) processes_[process.id] = process.name;
    for (const thread_stats& thread : run.threads)
      threads_differ_ =
          threads_differ_ || (run.processes.size() > 1 && thread.process != run.threads[0].process);
  }

  [[nodiscard]] std::string in_process(std::uint32_t process, std::string_view name) const {
    const auto known = processes_.find(process);
    if (known != processes_.end() && !known->second.empty()) return concat({known->second, " / ", name});
    return concat({"process ", integer_text(process), " / ", name});
  }

  [[nodiscard]] std::string of(const thread_stats& thread) const {
    const std::string name = thread.name.empty() ? concat({"thread ", integer_text(thread.id)}) : thread.name;
    return threads_differ_ ? in_process(thread.process, name) : name;
  }

 private:
  std::map<std::uint32_t, std::string_view> processes_;
  bool threads_differ_ = false;
};

struct builder {
  const profile& run;
  const analysis& judged;
  const limits& most;
  document& out;
  place_names names{run};

  /// Whether the table has room for one more row. If not, that row is counted.
  [[nodiscard]] bool admits(table& rows) const noexcept {
    if (most.rows == 0 || rows.rows.size() < most.rows) return true;
    ++rows.left_out;
    return false;
  }

  /// Adds a time by the profiler's clock, which is not known if that clock stood still.
  table& time(table& rows, std::string_view title, std::optional<double> ns) const {
    return rows.number(title, run.clock_stopped ? std::nullopt : ns, unit::nanoseconds);
  }

  /// Under `sample_steps` any self time is an estimate, since even a timed scope may hold untimed ones.
  table& self_time(table& rows, std::uint64_t ns) const {
    return time(rows, "Self", real(ns)).estimated(run.sampling.has_value());
  }

  /// The title of a section that `sample_steps` does not estimate.
  [[nodiscard]] std::string of_sample(std::string_view title) const {
    return concat({title, run.sampling ? " (of the timed steps only)" : ""});
  }

  /// How long one call takes. One call has no spread.
  void latency(table& rows, const timing& calls) const {
    time(rows, "Mean", calls.mean_ns()).estimated(calls.untimed.has_value());
    time(rows, "Stddev",
         calls.squared_deviations && calls.timed_count() > 1 ? std::optional{calls.stddev_ns()}
                                                             : std::nullopt);
    time(rows, "Min", real(calls.min_ns)).bounded(">=", !calls.exact_extremes);
    time(rows, "p50", calls.quantile_ns(0.50));
    time(rows, "p95", calls.quantile_ns(0.95));
    tail(rows, calls);
  }

  void tail(table& rows, const timing& calls) const {
    time(rows, "p99", calls.quantile_ns(0.99));
    time(rows, "Max", real(calls.max_ns)).bounded("<=", !calls.exact_extremes);
  }
};

}  // namespace brickprof::inline v1::detail::report
