#pragma once
/// \file
/// What the checks share: the profile, the options, and the findings so far.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/options.hpp>
#include <brickprof/analysis/result.hpp>
#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/profile/summary.hpp>

namespace brickprof::inline v1::detail {

inline bool in_categories(const std::vector<std::string>& categories, const brick_stats& brick) {
  const auto same_letter = [](char a, char b) {
    const auto lower = [](char letter) {
      return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    return lower(a) == lower(b);
  };
  return std::any_of(categories.begin(), categories.end(), [&](const std::string& name) {
    return std::equal(name.begin(), name.end(), brick.category.begin(), brick.category.end(), same_letter);
  });
}

namespace checks {

/// A loose bound, such as the brick's whole time, says where to look, not that something is badly wrong.
constexpr finding_severity highest_severity(finding_kind kind) noexcept {
  switch (kind) {
    case finding_kind::hotspot:
    case finding_kind::broadcast_operand: return finding_severity::note;
    case finding_kind::frequent:
    case finding_kind::unstable:
    case finding_kind::steady_allocation:
    case finding_kind::cache_misses:
    case finding_kind::branch_misses:
    case finding_kind::strided_operand: return finding_severity::warning;
    default: return finding_severity::critical;
  }
}

class check_context {
 public:
  const profile& run;
  const analysis_options& options;
  const brick_table& basis;
  analysis result;

  check_context(const profile& of, const analysis_options& with)
      : run(of), options(with), basis(share_basis(of)) {
    result.device = summarize_device(run);
    result.basis_ns = basis.self_ns();
    // The stepping thread may wait for workers outside any brick.
    if (works_elsewhere()) result.basis_ns = std::max(result.basis_ns, basis.steps.total_ns);
    host_limit_ns_ = result.basis_ns;
    std::uint64_t device_ns = 0;
    for (const brick_stats& brick : run.bricks) device_ns = saturating_add(device_ns, brick.device.total_ns);
    if (result.device || device_ns > 0) {
      // Host threads run beside each other and the device, so their sum may exceed the run.
      if (run.elapsed_ns() > 0) result.basis_ns = std::min(result.basis_ns, run.elapsed_ns());
      result.basis_ns = std::max(result.basis_ns, result.device ? result.device->span_ns : device_ns);
    }
    // No change on the host shortens the kernels.
    if (result.device)
      host_limit_ns_ = result.basis_ns - result.device->compute_ns - exposed_ns(*result.device);
    for (const thread_stats& thread : run.threads) {
      for (const brick_stats& brick : thread.bricks) on_threads_[brick.name].push_back(&brick);
    }
  }

  /// Collectives that no kernel hides.
  static std::uint64_t exposed_ns(const device_summary& device) noexcept {
    return device.communication_ns - device.overlap_ns;
  }

  /// True if some thread spends far longer in bricks than the one that takes the steps.
  [[nodiscard]] bool works_elsewhere() const {
    const std::uint64_t own_ns = basis.self_ns();
    return std::any_of(run.threads.begin(), run.threads.end(),
                       [&](const thread_stats& thread) { return thread.self_ns() / 2 > own_ns; });
  }

  [[nodiscard]] double share(double ns) const noexcept { return ratio_or_zero(ns, real(result.basis_ns)); }

  /// The brick's row on each thread that ran it.
  [[nodiscard]] const std::vector<const brick_stats*>& on_threads(std::string_view brick) {
    return on_threads_[brick];
  }

  /// How much shorter the run could be if `ns` of a brick's self time, summed over threads, were gone.
  [[nodiscard]] double host_saving(const brick_stats& brick, double ns) {
    ns = std::min(ns, real(brick.self_ns));
    if (&basis != &run) {
      // Workers run at once, so the stepping thread waits for no more than the busiest.
      std::uint64_t busiest = 0;
      for (const brick_stats* row : on_threads(brick.name)) busiest = std::max(busiest, row->self_ns);
      if (busiest > 0) ns *= ratio_or_zero(real(busiest), real(brick.self_ns));
    }
    return host_saving(ns);
  }

  [[nodiscard]] double host_saving(double ns) const noexcept { return std::min(ns, real(host_limit_ns_)); }

  [[nodiscard]] bool matters(double saving_ns) const noexcept {
    return saving_ns > 0 && share(saving_ns) >= options.least_saving;
  }

  [[nodiscard]] bool has_reported(finding_kind kind, std::string_view brick, double least_ns) const {
    return std::any_of(result.findings.begin(), result.findings.end(), [&](const finding& found) {
      return found.kind == kind && found.brick == brick && found.saving_ns >= least_ns;
    });
  }

  /// Adds a finding if its saving matters, or if it has none to judge it by.
  void report(finding_kind kind, std::string_view brick, std::optional<double> saving_ns,
              std::string evidence, std::string_view suggestion) {
    // Allocation also costs locks, fragmentation and tail latency, which a brick's time does not show.
    const bool beyond_time = !saving_ns || kind == finding_kind::steady_allocation;
    if (!beyond_time && !matters(*saving_ns)) return;
    finding& found = result.findings.emplace_back();
    found.kind = kind;
    found.brick = brick;
    found.evidence = std::move(evidence);
    found.suggestion = suggestion;
    if (saving_ns) {
      found.saving_ns = std::min(*saving_ns, real(result.basis_ns));
      found.saving_share = share(*found.saving_ns);
    }
    const double size = found.saving_share.value_or(0);
    if (beyond_time || size >= options.warning_saving) found.severity = finding_severity::warning;
    if (size >= options.critical_saving) found.severity = finding_severity::critical;
    found.severity = std::min(found.severity, highest_severity(kind));
  }

 private:
  std::uint64_t host_limit_ns_ = 0;
  std::map<std::string_view, std::vector<const brick_stats*>> on_threads_;
};

}  // namespace checks

}  // namespace brickprof::inline v1::detail
