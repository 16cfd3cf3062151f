#pragma once
/// \file
/// The bodies of of_comparison.hpp.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/comparison.hpp>
#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/report/of_comparison.hpp>
#include <brickprof/vocabulary.hpp>

namespace brickprof::inline v1::detail::report {

inline short_text change_text(double change) {
  if (change >= 9) return readable_text(1 + change) += 'x';
  const bool is_zero = change > -0.0005 && change < 0.0005;
  return short_text{change > 0 && !is_zero ? "+" : ""} += percent_text(is_zero ? 0 : change);
}

inline table& add_brick(table& rows, std::string_view name, bool on_a_device) {
  rows.add_row(name).rows.back().remark = on_a_device ? "(device)" : "";
  return rows;
}

inline void add_change(table& rows, const time_change& per_call, const time_change* per_step) {
  const time_change& judged = per_step != nullptr ? *per_step : per_call;
  short_text noise{"unknown"};
  if (judged.noise) noise = *judged.noise < 9.99 ? percent_text(*judged.noise) : short_text{">999%"};
  rows.spelt("Outcome", to_string(judged.outcome));
  rows.number("Before", per_call.before_ns, unit::nanoseconds);
  rows.number("After", per_call.after_ns, unit::nanoseconds);
  rows.spelt("Per call", change_text(per_call.change), per_call.change);
  per_step != nullptr ? rows.spelt("Per step", change_text(per_step->change), per_step->change)
                      : rows.spelt("Per step", "-");
  rows.spelt("Noise", noise, judged.noise);
}

inline void add_changes(document& out, const comparison& result, std::size_t most_rows) {
  table rows{"Brick"};
  if (result.step) add_change(rows.add_row(step_name), *result.step, &*result.step);
  std::size_t shown = 0;
  for (const brick_change& brick : result.bricks) {
    const change_outcome outcome = brick.judged().outcome;
    const bool is_full = most_rows != 0 && shown >= most_rows;
    if (outcome == change_outcome::negligible || (outcome != change_outcome::slower && is_full)) break;
    add_change(add_brick(rows, brick.name, brick.on_device), brick.per_call,
               brick.per_step ? &*brick.per_step : nullptr);
    ++shown;
  }
  rows.left_out = result.bricks.size() - shown;
  section* changes = out.add("changes", "", std::move(rows));
  if (changes == nullptr) return;
  changes->footnotes.add({}, "Before and after are the self time of one call.");
  if (result.count(change_outcome::inconclusive) > 0) {
    changes->footnotes.add(
        {}, "An inconclusive change is over the threshold but within the noise: more runs would tell.");
  }
}

inline table table_of(const std::vector<lone_brick>& bricks, std::size_t most_rows) {
  table rows{"Brick"};
  for (const lone_brick& brick : bricks) {
    if (most_rows != 0 && rows.rows.size() == most_rows) break;
    add_brick(rows, brick.name, brick.on_device).number("Share", brick.share, unit::fraction);
    rows.number("Per call", brick.per_call_ns, unit::nanoseconds);
  }
  rows.left_out = bricks.size() - rows.rows.size();
  return rows;
}

BRICKPROF_DETAIL_API document of_comparison(const comparison& result, std::size_t most_rows) {
  document out;
  out.verdict = !result.comparable() ? "Nothing to compare"
                : result.regressed() ? "Regression"
                                     : "No regression";
  for (const change_outcome outcome :
       {change_outcome::slower, change_outcome::inconclusive, change_outcome::faster,
        change_outcome::unchanged, change_outcome::negligible}) {
    if (result.count(outcome) == 0) continue;
    out.evidence += concat(
        {out.evidence.empty() ? "" : ", ", integer_text(result.count(outcome)), " ", to_string(outcome)});
  }
  out.summary = concat({counted(result.runs_before, "run"), " before, ", count_text(result.runs_after),
                        " after; the threshold is ", percent_text(result.threshold), "."});
  for (const std::string& sentence : result.notes) out.notes.add("Note", sentence);
  add_changes(out, result, most_rows);
  out.add("added", "New bricks", table_of(result.added, most_rows));
  out.add("vanished", "Vanished bricks", table_of(result.vanished, most_rows));
  return out;
}

BRICKPROF_DETAIL_API document of_comparison(const rank_comparison& result) {
  table rows{"profile"};
  for (const rank_stats& rank : result.ranks) {
    rows.add_row(rank.name).spelt("rank", integer_text(rank.rank), real(rank.rank));
    rank.start_ns ? rows.number("starts", real(*rank.start_ns), unit::nanoseconds)
                  : rows.spelt("starts", "unknown");
    rows.number("work", real(rank.work_ns), unit::nanoseconds);
    rows.number("communication", real(rank.communication_ns), unit::nanoseconds);
  }
  document out;
  section& ranks = out.add_section("ranks", "");
  ranks.add(std::move(rows));
  ranks.footnotes.add({}, result.evidence);
  return out;
}

}  // namespace brickprof::inline v1::detail::report
