#pragma once
/// \file
/// The HTML report's sortable tables.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/analysis/detail/inquiry.hpp>
#include <brickprof/format/html/page.hpp>
#include <brickprof/profile/summary.hpp>

namespace brickprof::inline v1::detail::html {

/// Every row gives the same columns in the same order. A column that no row fills is left out.
class table {
 public:
  table& row() {
    rows_.emplace_back();
    return *this;
  }

  table& text(std::string_view title, std::string_view value) {
    return add(title, {std::string{value}, std::nullopt}, true);
  }

  /// The unit is one of a `column`, or "#" for a count.
  table& number(std::string_view title, std::optional<double> value, std::string_view unit = {}) {
    if (!value || !is_finite(*value)) return add(title, {}, false);
    std::string shown{unit == "#" ? count_text(rounded(*value)) : quantity_text(*value, unit)};
    if (!unit.empty() && unit != "#" && unit != "%" && unit != "ns" && unit != "B") (shown += ' ') += unit;
    return add(title, {shown, value}, false);
  }

  /// A whole number, where `is_measured`.
  table& whole(std::string_view title, std::uint64_t value, std::string_view unit, bool is_measured = true) {
    return number(title, is_measured ? std::optional{real(value)} : std::nullopt, unit);
  }

  /// A share with a bar behind it.
  table& share(std::string_view title, std::uint64_t part, std::uint64_t all, int hue) {
    number(title, part > 0 ? std::optional{part_of(real(part), real(all))} : std::nullopt, "%");
    rows_.back().back().hue = hue;
    return *this;
  }

  /// Writes nothing without rows.
  void write(const page& to, std::string_view id, std::string_view title,
             std::string_view remark = {}) const {
    if (rows_.empty()) return;
    to.begin_section(id, title, remark);
    to.out << "<div class=\"scroll\"><table><thead><tr>";
    for (const heading& column : columns_) {
      if (!column.is_filled) continue;
      to.out << (column.is_text ? "<th class=\"text\">" : "<th>") << "<button>" << html_text{column.title}
             << "</button></th>";
    }
    to.out << "</tr></thead><tbody>\n";
    for (const std::vector<cell>& cells : rows_) {
      to.out << "<tr>";
      for (std::size_t at = 0; at < cells.size(); ++at) {
        if (columns_[at].is_filled) write_cell(to.out, columns_[at], cells[at]);
      }
      to.out << "</tr>\n";
    }
    to.out << "</tbody></table></div>\n";
    to.end_section();
  }

 private:
  struct heading {
    std::string_view title;
    bool is_text = false;
    bool is_filled = false;
    double largest = 0;
  };

  struct cell {
    std::string shown;
    std::optional<double> value;
    std::optional<int> hue = {};
  };

  table& add(std::string_view title, const cell& next, bool is_text) {
    if (rows_.size() == 1) columns_.push_back({title, is_text});
    heading& column = columns_[rows_.back().size()];
    column.is_filled = column.is_filled || !next.shown.empty();
    column.largest = std::max(column.largest, next.value.value_or(0));
    rows_.back().push_back(next);
    return *this;
  }

  static void write_cell(writer& out, const heading& column, const cell& one) {
    out << "<td";
    if (column.is_text) out << " class=\"text\"";
    if (one.shown.size() > 32) out << " title=\"" << html_text{one.shown} << '"';
    if (one.value) out << " data-value=\"" << real_text(*one.value) << '"';
    if (one.value && one.hue) {
      out << R"( class="bar" style="--hue:)" << *one.hue
          << ";--bar:" << percent_text(part_of(*one.value, column.largest)) << '"';
    }
    out << '>' << html_text{one.shown} << "</td>";
  }

  std::vector<heading> columns_;
  std::vector<std::vector<cell>> rows_;
};

inline void add_durations(table& rows, const timing& calls) {
  const bool ran = calls.count > 0;
  rows.whole("Calls", calls.count, "#", ran)
      .whole("Total", calls.total_ns, "ns", ran)
      .whole("Mean", rounded(calls.mean_ns()), "ns", ran)
      .number("p50", calls.quantile_ns(0.5), "ns")
      .number("p99", calls.quantile_ns(0.99), "ns")
      .whole("Max", calls.max_ns, "ns", ran)
      .number("Elements/s", calls.elements_per_second())
      .number("GB/s", calls.gigabytes_per_second())
      .number("GFLOP/s", calls.gigaflops_per_second());
}

/// The first `top` bricks, or all for 0, by their time on the host or on a device.
inline void write_bricks(const page& to, bool on_a_device, std::size_t top) {
  const auto time_of = [&](const brick_stats* brick) {
    return on_a_device ? brick->device.total_ns : brick->self_ns;
  };
  std::vector<const brick_stats*> bricks;
  std::map<std::string_view, std::uint64_t> shares;
  std::uint64_t all = 0;
  for (const brick_stats& brick : to.run.bricks) {
    if ((on_a_device ? brick.device.count : brick.count) > 0) bricks.push_back(&brick);
  }
  for (const brick_stats& brick : on_a_device ? to.run.bricks : share_basis(to.run).bricks) {
    all = saturating_add(all, shares[brick.name] = time_of(&brick));
  }
  sort_rows(bricks,
            [&](const brick_stats* a, const brick_stats* b) { return shares[a->name] > shares[b->name]; });

  std::string remark = "Click a heading to sort.";
  if (top != 0 && bricks.size() > top) {
    remark += prose::join({" These are the first ", count_text(top), " of ", count_text(bricks.size()), "."});
    bricks.resize(top);
  }
  if (!on_a_device && workers(to.run)) {
    remark += " Shares are of the thread that takes the steps; the other columns sum all threads.";
  }
  table rows;
  for (const brick_stats* brick : bricks) {
    rows.row()
        .text("Brick", brick->name)
        .text("Category", brick->category)
        .share("Share", shares[brick->name], all, to.hue(brick->name))
        .whole("Self", brick->self_ns, "ns", !on_a_device);
    add_durations(rows, on_a_device ? brick->device : *brick);
    if (on_a_device) continue;
    for (const column_info& column : to.run.columns)
      rows.number(column.name, brick->value_of(column), column.unit);
    rows.text("Labelled", brick->bound_by == bottleneck::unknown ? "" : to_string(brick->bound_by));
  }
  rows.write(to, on_a_device ? "device-bricks" : "bricks", on_a_device ? "Bricks on devices" : "Bricks",
             remark);
}

inline void add_group(table& rows, const brick_table& group, std::uint64_t all_ns) {
  const bool has_steps = group.steps.count > 0;
  rows.share("Share", group.self_ns(), all_ns, plain_hue)
      .whole("Self", group.self_ns(), "ns")
      .whole("Steps", group.steps.count, "#", has_steps)
      .whole("Mean step", rounded(group.steps.mean_ns()), "ns", has_steps)
      .number("Items/s", group.steps.elements_per_second())
      .text("Heaviest brick", group.bricks.empty() ? std::string_view{} : group.bricks.front().name);
}

inline void write_groups(const page& to) {
  table tags;
  const std::vector<std::string> keys = tag_keys(to.run);
  for (const std::string& key : keys) {
    const std::vector<tag_group> groups = by_tag(to.run, key);
    std::uint64_t tagged_ns = 0;
    for (const tag_group& group : groups) tagged_ns = saturating_add(tagged_ns, group.self_ns());
    for (const tag_group& group : groups) {
      add_group(tags.row().text("Tag", prose::join({key, " = ", group.tags.begin()->second})), group,
                tagged_ns);
    }
  }
  tags.write(to, "tags", "Tags", "Summed over threads. The shares of one key add up to 100%.");

  table threads;
  const std::uint64_t all_ns = to.run.self_ns();
  for (const thread_stats& thread : to.run.threads) {
    if (to.run.threads.size() < 2 || (thread.self_ns() == 0 && thread.steps.count == 0)) continue;
    threads.row()
        .text("Thread", thread.name.empty() ? prose::join({"thread ", integer_text(thread.id)}) : thread.name)
        .text("Process", to.run.processes.size() > 1 ? integer_text(thread.process) : short_text{});
    add_group(threads, thread, all_ns);
  }
  threads.write(to, "threads", "Threads");
}

inline void write_probe_tables(const page& to) {
  table shapes;
  for (const shape_stats& row : to.run.shapes) {
    add_durations(shapes.row().text("Brick", row.brick).text("Shape", row.shape), row);
  }
  shapes.write(to, "shapes", "Shapes", "Worst throughput first.");

  table metrics;
  for (const metric_stats& metric : to.run.metrics) {
    metrics.row()
        .text("Metric", metric.name)
        .whole("Samples", metric.count, "#")
        .number("Mean", metric.mean(), metric.unit)
        .number("Min", metric.min, metric.unit)
        .number("Max", metric.max, metric.unit)
        .number("Last", metric.last, metric.unit);
  }
  metrics.write(to, "metrics", "Metrics");

  if (!to.run.memory) return;
  table memory;
  const auto add = [&](const memory_snapshot& at) {
    memory.row()
        .text("When", at.label)
        .whole("Held", at.current_bytes, "B")
        .whole("Peak", at.peak_bytes, "B");
  };
  for (const memory_snapshot& snapshot : to.run.memory->snapshots) add(snapshot);
  add({"at the end", to.run.memory->current_bytes, to.run.memory->peak_bytes});
  memory.write(to, "memory", "Memory",
               prose::join({count_text(to.run.memory->allocations), " allocations of ",
                            bytes_text(to.run.memory->allocated_bytes), " in all."}));
}

}  // namespace brickprof::inline v1::detail::html
