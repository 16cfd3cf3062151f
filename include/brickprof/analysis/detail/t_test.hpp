#pragma once
/// \file
/// Tells a change from the spread between runs, with Yuen's t-test on the logarithms of the times. Trimming
/// keeps one disturbed run from raising or hiding an alarm.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <boost/math/distributions/students_t.hpp>

#include <brickprof/analysis/comparison.hpp>

namespace brickprof::inline v1::detail::regression {

/// A mean without the highest and the lowest fifth.
struct trimmed_mean {
  double mean = 0;
  double variance = 0;  ///< Of that mean.
  double freedom = 0;   ///< 0 for one value, whose variance is unknown.

  /// `values` is not empty.
  explicit trimmed_mean(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    const std::size_t cut = values.size() / 5;
    const auto kept = static_cast<double>(values.size() - 2 * cut);
    for (std::size_t at = cut; at < values.size() - cut; ++at) mean += values[at] / kept;
    freedom = kept - 1;
    if (freedom == 0) return;
    const double lowest = values[cut];
    const double highest = values[values.size() - 1 - cut];
    double centre = 0;
    for (double& value : values) {
      value = std::clamp(value, lowest, highest);
      centre += value / static_cast<double>(values.size());
    }
    for (const double value : values) variance += (value - centre) * (value - centre) / (kept * freedom);
  }
};

/// How far an estimate with this variance strays upwards, with the probability `chance`.
inline double margin_of(double variance, double freedom, double chance) {
  namespace policies = boost::math::policies;
  using never_throws = policies::policy<
      policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
      policies::overflow_error<policies::ignore_error>, policies::evaluation_error<policies::ignore_error>,
      policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, never_throws> student{freedom};
  return std::sqrt(variance) * quantile(complement(student, std::clamp(chance, 1e-12, 0.5)));
}

/// How the runs of two sides belong together.
enum class sampling { independent, paired, exact_baseline };

/// The margin of the difference between two sides' means. Empty with one run on each.
inline std::optional<double> margin_between(const trimmed_mean& a, const trimmed_mean& b, double chance) {
  if (a.freedom == 0 && b.freedom == 0) return std::nullopt;
  if (a.freedom == 0 || b.freedom == 0) {
    // A lone run is taken to vary as much as one run of the other side.
    const trimmed_mean& several = a.freedom == 0 ? b : a;
    return margin_of(several.variance * (several.freedom + 2), several.freedom, chance);
  }
  const double variance = a.variance + b.variance;
  if (variance < 1e-100) return 0;
  const double of_a = a.variance / variance;
  return margin_of(variance, 1 / (of_a * of_a / a.freedom + (1 - of_a) * (1 - of_a) / b.freedom), chance);
}

/// Each side has one time above 0 for each of its runs, and at least one run.
inline time_change judge_change(std::vector<double> before, std::vector<double> after, sampling runs,
                                double threshold, double chance) {
  for (double& time : before) time = std::log(time);
  for (double& time : after) time = std::log(time);
  const trimmed_mean old_side{before};
  const trimmed_mean new_side{after};
  double shift = new_side.mean - old_side.mean;
  std::optional<double> margin;
  if (runs == sampling::independent) {
    margin = margin_between(old_side, new_side, chance);
  } else {
    // What slows both runs of a pair cancels here.
    for (std::size_t at = 0; at < after.size(); ++at) after[at] -= before[runs == sampling::paired ? at : 0];
    const trimmed_mean pairs{std::move(after)};
    shift = pairs.mean;
    if (pairs.freedom > 0) margin = margin_of(pairs.variance, pairs.freedom, chance);
  }

  time_change result{std::exp(old_side.mean), std::exp(new_side.mean), std::expm1(shift), std::nullopt};
  // With two runs and many bricks the margin is huge, and its exponential would not be finite.
  if (margin) result.noise = std::expm1(std::min(*margin, 50.0));
  result.is_noisy = result.noise > threshold;
  // The logarithms' rounding must not carry a change of exactly the threshold over it.
  if (std::abs(shift) <= std::log1p(std::max(threshold, 0.0)) + 1e-12) return result;
  result.outcome = shift > 0 ? change_outcome::slower : change_outcome::faster;
  if (std::abs(shift) <= margin.value_or(0)) result.outcome = change_outcome::inconclusive;
  return result;
}

}  // namespace brickprof::inline v1::detail::regression
