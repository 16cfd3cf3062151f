#pragma once
/// \file
/// The sections on devices.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/report/detail/builder.hpp>

namespace brickprof::inline v1::detail::report {

/// A device has a clock of its own, so its times stand even if the host's clock stood still.
inline void add_device_bricks(const builder& to) {
  share_scale scale;
  std::vector<std::uint64_t> times(to.run.bricks.size());
  for (std::size_t at = 0; at < times.size(); ++at) scale.add(times[at] = to.run.bricks[at].device.total_ns);
  table rows{"Brick"};
  for (const std::size_t at : by_falling(times)) {
    const brick_stats& brick = to.run.bricks[at];
    const timing& device = brick.device;
    if (device.count == 0 || !to.admits(rows)) continue;
    rows.add_row(brick.name);
    if (to.most.is_wide) rows.text("Category", brick.category);
    rows.number("Calls", real(device.count), unit::count);
    to.time(rows, "Host", brick.count == 0 ? std::nullopt : std::optional{real(brick.total_ns)})
        .estimated(brick.untimed.has_value());
    rows.number("Device", real(device.total_ns), unit::nanoseconds);
    rows.number("Mean", device.mean_ns(), unit::nanoseconds);
    if (to.most.is_wide) {
      to.tail(to.time(rows, "p50", device.quantile_ns(0.5)), device);
      rows.number("Elements/s", device.elements_per_second());
    }
    rows.number("GB/s", device.gigabytes_per_second()).number("GFLOP/s", device.gigaflops_per_second());
    rows.share(device.total_ns, scale);
  }
  to.out.add("device-bricks",
             to.run.sampling ? "Device time of the timed steps only, beside host time"
                             : "Device time beside host time",
             std::move(rows));
}

inline void add_device_summary(const builder& to, const device_summary& device) {
  table rows{""};
  rows.is_tree = true;
  const auto add = [&](std::uint32_t depth, std::string_view name, std::uint64_t ns) {
    if (ns == 0) return;
    rows.add_row(name, depth).number("Time", real(ns), unit::nanoseconds);
    rows.share(ns, {device.span_ns, device.span_ns});
  };
  add(0, "busy", device.busy_ns);
  add(1, "compute", device.compute_ns);
  add(1, "communication", device.communication_ns);
  add(2, "hidden by compute", device.overlap_ns);
  add(1,
      device.transfer_bytes == 0 ? "transfers" : concat({"transfers of ", bytes_text(device.transfer_bytes)}),
      device.transfer_ns);
  add(2, "with nothing else running", device.stall_ns);
  add(0, "idle", device.idle_ns);
  to.out.add("devices",
             concat({to.judged.devices.size() > 1 ? "All devices as one, over " : "The device over ",
                     duration_text(device.span_ns), " (work that overlaps counts once)"}),
             std::move(rows));
}

inline void add_device_list(const builder& to) {
  const std::vector<device_stats>& devices = to.judged.devices;
  table rows{"Device"};
  for (const device_stats& each : devices) {
    if (!to.admits(rows)) continue;
    const std::string name = concat({"device ", integer_text(each.device)});
    rows.add_row(devices.front().process == devices.back().process ? name
                                                                   : to.names.in_process(each.process, name));
    rows.number("Span", real(each.span_ns), unit::nanoseconds)
        .number("Busy", real(each.busy_ns), unit::nanoseconds);
    rows.number("Idle", real(each.idle_ns), unit::nanoseconds)
        .number("Compute", real(each.compute_ns), unit::nanoseconds);
    rows.number("Communication", if_any(each.communication_ns), unit::nanoseconds);
    rows.number("Hidden", each.overlap_share(), unit::fraction);
    rows.number("Transfers", if_any(each.transfer_ns), unit::nanoseconds);
  }
  to.out.add("device-list", "Each device", std::move(rows));
}

}  // namespace brickprof::inline v1::detail::report
