#pragma once
/// \file
/// The text report's sections on devices, metrics and probes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <brickprof/analysis/device.hpp>
#include <brickprof/format/detail/text_page.hpp>
#include <brickprof/profile/summary.hpp>

namespace brickprof::inline v1::detail {

inline void write_device_bricks(const text_page& page) {
  std::vector<const brick_stats*> bricks;
  share_scale scale;
  for (const brick_stats& brick : page.result.bricks) {
    if (brick.device.count == 0) continue;
    bricks.push_back(&brick);
    scale.add(brick.device.total_ns);
  }
  sort_rows(bricks, [](const auto* a, const auto* b) { return a->device.total_ns > b->device.total_ns; });
  text_table table{"Brick"};
  for (const brick_stats* brick : page.first(bricks)) {
    const timing& device = brick->device;
    table.row(brick->name).cell("Calls", count_text(device.count));
    table.cell("Host", brick->count == 0 ? short_text{} : page.time(brick->total_ns));
    table.cell("Device", duration_text(device.total_ns))
        .cell("Mean", duration_text(rounded(device.mean_ns())));
    table.cell("GB/s", rate_text(device.gigabytes_per_second()));
    table.cell("GFLOP/s", rate_text(device.gigaflops_per_second()));
    scale.add_cells(table, device.total_ns);
  }
  page.section("Device time beside host time", table, bricks.size());
}

inline void write_device_summary(const text_page& page, const device_summary& device) {
  text_table table{""};
  const auto add = [&](std::string_view title, std::uint64_t time_ns) {
    if (time_ns == 0) return;
    table.row(title).cell("Time", duration_text(time_ns));
    share_scale{device.span_ns, device.span_ns}.add_cells(table, time_ns);
  };
  add("busy", device.busy_ns);
  add("  compute", device.compute_ns);
  add("  communication", device.communication_ns);
  add("    hidden by compute", device.overlap_ns);
  add(device.transfer_bytes == 0 ? "  transfers"
                                 : text_of("  transfers of ", bytes_text(device.transfer_bytes)),
      device.transfer_ns);
  add("    with nothing else running", device.stall_ns);
  add("idle", device.idle_ns);
  page.section(text_of("Devices over ", duration_text(device.span_ns), " (work that overlaps counts once)"),
               table, 0);
}

inline void write_metrics(const text_page& page) {
  text_table table{"Metric"};
  for (const metric_stats& metric : page.first(page.result.metrics)) {
    // A metric in percent is the user's own number, not a fraction.
    const std::string_view unit =
        metric.unit == "ns" || metric.unit == "B" ? metric.unit : std::string_view{};
    table.row(metric.name).cell("Unit", text_of(shortened{unit.empty() ? metric.unit : "", 10}), align::left);
    table.cell("Samples", count_text(metric.count)).cell("Mean", quantity_text(metric.mean(), unit));
    table.cell("Stddev", quantity_text(metric.stddev(), unit)).cell("Min", quantity_text(metric.min, unit));
    table.cell("Max", quantity_text(metric.max, unit)).cell("Last", quantity_text(metric.last, unit));
  }
  page.section("Metrics", table, page.result.metrics.size());
}

inline void write_columns(const text_page& page) {
  text_table table{"Brick"};
  std::size_t rows = 0;
  for (const brick_stats& brick : page.result.bricks) {
    if (brick.columns.empty() || !page.admits(rows)) continue;
    table.row(brick.name);
    for (const column_info& column : page.result.columns) {
      const bool unit_in_cell =
          column.unit.empty() || column.unit == "ns" || column.unit == "B" || column.unit == "%";
      const std::optional<double> value = brick.value_of(column);
      table.cell(unit_in_cell ? column.name : column.name + " (" + column.unit + ")",
                 value ? quantity_text(*value, column.unit) : short_text{});
    }
  }
  page.section("Probes and custom columns", table, rows);
}

inline void write_shapes(const text_page& page) {
  text_table table{"Brick and operands"};
  for (const shape_stats& shape : page.first(page.result.shapes)) {
    table.row(shape.brick + " " + shape.shape).cell("Calls", count_text(shape.count));
    table.cell("Total", page.time(shape.total_ns)).cell("Mean", page.time(shape.mean_ns()));
    table.cell("Elements/s", rate_text(shape.elements_per_second()));
  }
  page.section("Shapes, worst throughput first", table, page.result.shapes.size());
}

inline void write_stacks(const text_page& page) {
  constexpr std::size_t most_frames = 8;
  std::size_t rows = 0;
  for (const brick_stats& brick : page.result.bricks) {
    const std::vector<std::string>& frames = brick.slowest_stack;
    if (frames.empty() || !page.admits(rows)) continue;
    if (rows == 1) page.heading("Stacks of the slowest calls");
    page.out << shortened{brick.name, 80} << ": " << duration_text(brick.max_ns) << '\n';
    const std::size_t listed = page.top == 0 ? frames.size() : std::min(frames.size(), most_frames);
    for (std::size_t at = 0; at < listed; ++at)
      page.out << "  " << shortened{frames[at], page_width - 2} << '\n';
    if (listed < frames.size())
      page.out << "  ... and " << counted(frames.size() - listed, "more frame") << '\n';
  }
  page.write_rest(rows);
}

inline void write_memory(const text_page& page, const memory_stats& memory) {
  page.heading("Memory");
  write_paragraph(
      page.out, "",
      {text_of("Peak ", bytes_text(memory.peak_bytes), ", now ", bytes_text(memory.current_bytes), "; ",
               counted(memory.allocations, "allocation"), " of ", bytes_text(memory.allocated_bytes), ", ",
               counted(memory.frees, "free"), " of ", bytes_text(memory.freed_bytes))});
  const std::vector<const brick_stats*> allocators = top_allocators(page.result);
  text_table most{"Allocates most"};
  for (const brick_stats* brick : page.first(allocators)) {
    most.row(brick->name)
        .cell("Bytes", quantity_text(brick->value_of(columns::allocated_bytes.name).value_or(0), "B"))
        .cell("Allocations", quantity_text(brick->value_of(columns::allocations.name).value_or(0), ""));
  }
  if (!most.empty()) most.write(page.out);
  page.write_rest(allocators.size());
  text_table table{"Snapshot"};
  for (const memory_snapshot& each : page.first(memory.snapshots)) {
    table.row(each.label)
        .cell("Held", bytes_text(each.current_bytes))
        .cell("Peak", bytes_text(each.peak_bytes));
  }
  if (!table.empty()) table.write(page.out);
  page.write_rest(memory.snapshots.size());
}

}  // namespace brickprof::inline v1::detail
