#pragma once
/// \file
/// What limits the whole run, and the findings that follow from it.

#include <algorithm>
#include <string>
#include <string_view>

#include <brickprof/analysis/detail/context.hpp>
#include <brickprof/analysis/detail/probe_checks.hpp>

namespace brickprof::inline v1::detail::checks {

/// Parts of a run's time that do not overlap.
struct time_split {
  double compute = 0;
  double transfers = 0;
  double communication = 0;
  double dispatch = 0;

  [[nodiscard]] double whole() const noexcept { return compute + transfers + communication + dispatch; }

  [[nodiscard]] run_limit largest() const noexcept {
    const double most = std::max({compute, transfers, communication, dispatch});
    if (most <= 0) return run_limit::unknown;
    if (most == compute) return run_limit::compute;
    if (most == communication) return run_limit::communication;
    return most == transfers ? run_limit::transfers : run_limit::host_dispatch;
  }

  /// "1.20 ms (40%)"
  [[nodiscard]] std::string quote(double ns) const {
    return concat({time_text(ns), " (", percent_text(ratio_or_zero(ns, whole())), ")"});
  }

  void add(const analysis_options& options, const brick_stats& brick, double ns) {
    if (in_categories(options.communication_categories, brick)) {
      communication += ns;
    } else {
      (in_categories(options.transfer_categories, brick) ? transfers : compute) += ns;
    }
  }
};

inline void report_stalls(check_context& context, const time_split& split, std::string_view transfers_are,
                          std::string_view communication_is) {
  const double least = context.options.stall_share * split.whole();
  if (split.transfers >= least) {
    context.report(
        finding_kind::transfer_stall, {}, split.transfers,
        concat({transfers_are, split.quote(split.transfers), "."}),
        "Keep data where it is used, batch small copies, or copy ahead on another stream from pinned "
        "memory.");
  }
  if (split.communication >= least) {
    context.report(finding_kind::exposed_communication, {}, split.communication,
                   concat({communication_is, split.quote(split.communication), "."}),
                   "Overlap it with compute, send less, or look for a rank that arrives late.");
  }
}

inline run_verdict judge_device(check_context& context, const device_summary& device) {
  time_split split{real(device.compute_ns), real(device.stall_ns), real(check_context::exposed_ns(device))};
  // A stream that only waits or fills is not being fed either.
  split.dispatch = std::max(0.0, real(device.span_ns) - split.whole());
  std::string evidence = concat(
      {"Over ", duration_text(device.span_ns), " the device was busy ", split.quote(real(device.busy_ns)),
       " and idle ", split.quote(real(device.idle_ns)), ". Kernels ran ", split.quote(split.compute)});
  if (device.transfer_ns > 0) evidence += concat({", transfers ", split.quote(real(device.transfer_ns))});
  if (device.communication_ns > 0) {
    evidence +=
        concat({", collectives ", split.quote(real(device.communication_ns)), ". Compute is ",
                readable_text(*device.compute_to_communication()), " times communication, and overlaps ",
                percent_text(*device.overlap_share()), " of it"});
  }
  report_stalls(context, split, "The device did nothing but copy for ",
                "No kernel ran beside the collectives for ");
  if (split.dispatch >= context.options.idle_share * split.whole()) {
    context.report(
        finding_kind::device_idle, {}, split.dispatch,
        concat({"The device ran no kernel, copy or collective for ", split.quote(split.dispatch), "."}),
        "Launch fewer and larger kernels (batches, fusion, graphs), and wait for the device less often.");
  }
  return {split.largest(), evidence + "."};
}

/// Without events nothing is known of overlap, so the times are sums.
inline run_verdict judge_sums(check_context& context, const time_split& split, std::string_view of_what) {
  std::string evidence = concat({"Of ", time_text(split.whole()), of_what});
  if (split.compute == split.whole()) {
    evidence += ", none is in a transfer or communication category";
  } else {
    evidence += concat({", compute is ", split.quote(split.compute)});
  }
  if (split.transfers > 0) evidence += concat({", transfers ", split.quote(split.transfers)});
  if (split.communication > 0) {
    evidence += concat({", communication ", split.quote(split.communication), ". Compute is ",
                        readable_text(split.compute / split.communication), " times communication"});
  }
  if (split.dispatch > 0) evidence += concat({". The device is idle at least ", split.quote(split.dispatch)});
  report_stalls(context, split, "Bricks in transfer categories took ",
                "Bricks in communication categories took ");
  return {split.largest(), evidence + "."};
}

inline run_verdict judge(check_context& context) {
  if (context.result.device && context.result.device->span_ns > 0)
    return judge_device(context, *context.result.device);
  time_split split;
  for (const brick_stats& brick : context.run.bricks)
    split.add(context.options, brick, real(brick.device.total_ns));
  if (split.whole() > 0) {
    if (context.run.lacks_steps())
      return {run_limit::unknown,
              "Devices were timed only in the sampled steps, so their idle time is not known."};
    split.dispatch = std::max(0.0, real(context.result.basis_ns) - split.whole());
    return judge_sums(context, split, " with device work but no timeline to show overlap");
  }
  double waiting = 0;
  for (const brick_stats& brick : context.basis.bricks) {
    split.add(context.options, brick, real(brick.self_ns));
    waiting += waiting_ns(brick);
  }
  if (split.whole() == 0) return {run_limit::unknown, "No time was recorded in any brick."};
  run_verdict verdict = judge_sums(context, split, " in bricks");
  if (waiting >= context.options.waiting_rate * split.whole()) {
    verdict.evidence += concat({" But ", split.quote(waiting), " was spent waiting, off the CPU."});
  }
  return verdict;
}

inline void check_compilation(check_context& context) {
  double compiling = 0;
  const brick_stats* largest = nullptr;
  for (const brick_stats& brick : context.basis.bricks) {
    if (!in_categories(context.options.compilation_categories, brick)) continue;
    compiling += real(brick.self_ns);
    if (largest == nullptr) largest = &brick;
  }
  const double rest = std::max(0.0, real(context.result.basis_ns) - compiling);
  if (largest == nullptr || compiling <= context.options.compilation_ratio * rest) return;
  context.report(
      finding_kind::compilation, largest->name, context.host_saving(compiling),
      concat({"Compilation took ", time_text(compiling), ", and everything else ", time_text(rest), "."}),
      "Cache what is compiled between runs, compile ahead of time, or pad inputs to fewer shapes.");
}

}  // namespace brickprof::inline v1::detail::checks
