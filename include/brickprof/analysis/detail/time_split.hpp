#pragma once
/// \file
/// A run's time, divided by what limits it.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include <brickprof/analysis/detail/context.hpp>
#include <brickprof/analysis/detail/probe_checks.hpp>
#include <brickprof/analysis/detail/roofline.hpp>

namespace brickprof::inline v1::detail::checks {

/// Parts that do not overlap. Time about which there is no evidence is `unknown`.
class time_split {
 public:
  /// The time of bricks that the roofline placed, and that time weighed by how near to the roof they came.
  struct roofed {
    double ns = 0;
    double at_roof_ns = 0;
    double threads = 0;
  };

  /// Of equal parts the earlier is the verdict.
  static constexpr std::array order{run_limit::compute,   run_limit::memory,  run_limit::communication,
                                    run_limit::transfers, run_limit::waiting, run_limit::host_dispatch,
                                    run_limit::unknown};

  double& operator[](run_limit part) noexcept { return ns_[static_cast<std::size_t>(part)]; }
  double operator[](run_limit part) const noexcept { return ns_[static_cast<std::size_t>(part)]; }
  [[nodiscard]] const roofed& under_roof(run_limit part) const noexcept {
    return roofed_[static_cast<std::size_t>(part)];
  }

  [[nodiscard]] double whole() const noexcept {
    double sum = 0;
    for (const double ns : ns_) sum += ns;
    return sum;
  }

  [[nodiscard]] run_limit largest() const noexcept {
    run_limit most = order.front();
    for (const run_limit part : order) most = (*this)[part] > (*this)[most] ? part : most;
    return (*this)[most] > 0 ? most : run_limit::unknown;
  }

  /// "1.20 ms (40.0%)"
  [[nodiscard]] std::string quote(double ns) const {
    return concat({time_text(ns), " (", percent_text(ratio_or_zero(ns, whole())), ")"});
  }

  /// Adds `ns` of a brick's time on the host. `main` is its row among the main bricks, and `calls` holds the
  /// work.
  void add_host(check_context& context, const brick_stats& main, const brick_stats& calls, double ns) {
    if (context.waits(main)) {
      (*this)[run_limit::waiting] += ns;
    } else if (!add_by_category(context, main, ns)) {
      const roof_reading at = read_roof(context, calls);
      // A thread that sleeps while its workers run at the roof is not waiting for anything that could go.
      const bool is_at_roof = at.rate >= context.options.roof_rate;
      const double waited = is_at_roof ? 0 : ns * ratio_or_zero(waiting_ns(main), watched_ns(main));
      (*this)[run_limit::waiting] += waited;
      add_work(context.whole(main), at, ns - waited, run_limit::unknown);
    }
  }

  /// Adds `ns` of a brick's time on a device, where a kernel is compute unless there is evidence of memory.
  void add_device(check_context& context, const brick_stats& calls, double ns) {
    if (!add_by_category(context, calls, ns))
      add_work(context.whole(calls), read_roof(context, calls), ns, run_limit::compute);
  }

 private:
  bool add_by_category(const check_context& context, const brick_stats& brick, double ns) {
    const bool is_communication = communicates(brick, context.options);
    if (!is_communication && !in_categories(context.options.transfer_categories, brick)) return false;
    (*this)[is_communication ? run_limit::communication : run_limit::transfers] += ns;
    return true;
  }

  void add_work(const brick_stats& brick, const roof_reading& at, double ns, run_limit otherwise) {
    const bottleneck limit = at.bound_by != bottleneck::unknown ? at.bound_by : brick.bound_by;
    run_limit part = otherwise;
    if (limit != bottleneck::unknown)
      part = limit == bottleneck::memory ? run_limit::memory : run_limit::compute;
    (*this)[part] += ns;
    if (at.bound_by == bottleneck::unknown) return;
    roofed& own = roofed_[static_cast<std::size_t>(part)];
    own = {own.ns + ns, own.at_roof_ns + ns * *at.rate, std::max(own.threads, at.threads)};
  }

  std::array<double, order.size()> ns_{};
  std::array<roofed, order.size()> roofed_{};
};

}  // namespace brickprof::inline v1::detail::checks
