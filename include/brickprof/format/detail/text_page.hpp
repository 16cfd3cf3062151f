#pragma once
/// \file
/// What the sections of the full text report share.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/detail/reals.hpp>
#include <brickprof/format/detail/text_table.hpp>
#include <brickprof/profile/order.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1::detail {

/// What is not known is empty text, which a table shows as a dash or leaves out.
inline short_text rate_text(std::optional<double> rate, std::string_view unit = {}) {
  return rate ? readable_text(*rate) += unit : short_text{};
}

/// The times that shares and bars are parts of.
struct share_scale {
  std::uint64_t whole = 0;
  std::uint64_t largest = 0;

  void add(std::uint64_t part) noexcept {
    whole = saturating_add(whole, part);
    largest = std::max(largest, part);
  }

  void add_cells(text_table& table, std::uint64_t part) const {
    table.cell("Share", whole == 0 ? short_text{} : share_text(part, whole));
    table.cell("", bar_text(part, largest), align::left);
  }
};

struct text_page {
  writer& out;
  const profile& result;
  std::size_t top = 0;

  [[nodiscard]] std::size_t shown(std::size_t rows) const noexcept {
    return top == 0 ? rows : std::min(top, rows);
  }

  template <class Row>
  [[nodiscard]] std::span<const Row> first(const std::vector<Row>& rows) const noexcept {
    return {rows.data(), shown(rows.size())};
  }

  /// The positions of the heaviest rows, rising. Of equal rows the earlier stay.
  [[nodiscard]] std::vector<std::size_t> heaviest(const std::vector<std::uint64_t>& weights) const {
    const auto order =
        sorted_indices(weights.size(), [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
    std::vector<bool> kept(weights.size());
    for (const std::size_t at : first(order)) kept[at] = true;
    std::vector<std::size_t> positions;
    for (std::size_t at = 0; at < kept.size(); ++at) {
      if (kept[at]) positions.push_back(at);
    }
    return positions;
  }

  [[nodiscard]] short_text time(std::uint64_t nanoseconds) const {
    return result.clock_stopped ? short_text{} : duration_text(nanoseconds);
  }

  [[nodiscard]] short_text time(std::optional<double> nanoseconds) const {
    return nanoseconds ? time(rounded(*nanoseconds)) : short_text{};
  }

  [[nodiscard]] short_text time(double nanoseconds) const { return time(rounded(nanoseconds)); }

  void heading(std::string_view title) const { write_paragraph(out << '\n', "== ", {title}); }

  /// Writes nothing for an empty table. `rows` is their number before `top` cut them.
  void section(std::string_view title, const text_table& table, std::size_t rows) const {
    if (table.empty()) return;
    heading(title);
    table.write(out);
    write_rest(rows);
  }

  void write_rest(std::size_t rows) const {
    if (rows > shown(rows)) out << "... and " << count_text(rows - shown(rows)) << " more\n";
  }

  /// True while one more row may be shown. It is counted either way.
  [[nodiscard]] bool admits(std::size_t& rows) const noexcept { return ++rows <= top || top == 0; }

  /// How long one call takes. One call has no spread.
  void add_latency_cells(text_table& table, const timing& calls) const {
    table.cell("Mean", time(calls.mean_ns()))
        .cell("Stddev", calls.squared_deviations && calls.count > 1 ? time(calls.stddev_ns()) : short_text{})
        .cell(calls.exact_extremes ? "Min" : "Min >=", time(calls.min_ns))
        .cell("p50", time(calls.quantile_ns(0.50)))
        .cell("p95", time(calls.quantile_ns(0.95)))
        .cell("p99", time(calls.quantile_ns(0.99)))
        .cell(calls.exact_extremes ? "Max" : "Max <=", time(calls.max_ns));
  }

  [[nodiscard]] std::string thread_title(const thread_stats& thread) const {
    std::string title = thread.name.empty() ? text_of("thread ", thread.id) : thread.name;
    const auto elsewhere = [&](const thread_stats& other) { return other.process != thread.process; };
    if (result.processes.size() < 2 || std::none_of(result.threads.begin(), result.threads.end(), elsewhere))
      return title;
    const auto owner = ranges::find(result.processes, thread.process, &process_info::id);
    const bool named = owner != result.processes.end() && !owner->name.empty();
    return text_of(named ? owner->name : text_of("process ", thread.process), " / ", title);
  }
};

}  // namespace brickprof::inline v1::detail
