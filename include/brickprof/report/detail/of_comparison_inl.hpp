#pragma once
/// \file
/// The bodies of of_comparison.hpp.

#include <cstddef>
#include <map>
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

/// Within the threshold, for all that runs so far apart can say.
inline bool is_only_noise(const time_change& change) {
  return change.outcome == change_outcome::unchanged && change.is_noisy;
}

inline void add_change(table& rows, const time_change& per_call, const time_change* per_step) {
  const time_change& judged = per_step != nullptr ? *per_step : per_call;
  short_text noise{"unknown"};
  if (judged.noise) noise = *judged.noise < 9.99 ? percent_text(*judged.noise) : short_text{">999%"};
  rows.spelt("Outcome", is_only_noise(judged) ? "noisy" : to_string(judged.outcome));
  rows.number("Before", per_call.before_ns, unit::nanoseconds);
  rows.number("After", per_call.after_ns, unit::nanoseconds);
  rows.spelt("Per call", change_text(per_call.change), per_call.change);
  per_step != nullptr ? rows.spelt("Per step", change_text(per_step->change), per_step->change)
                      : rows.spelt("Per step", "-");
  rows.spelt("Noise", noise, judged.noise);
}

inline void add_change(table& rows, std::string_view name, const brick_change& brick) {
  add_change(add_brick(rows, name, brick.on_device), brick.per_call,
             brick.per_step ? &*brick.per_step : nullptr);
}

inline bool has_room(const time_change& change, std::size_t shown, std::size_t most_rows) {
  return change.outcome == change_outcome::slower ||
         (change.outcome != change_outcome::negligible && (most_rows == 0 || shown < most_rows));
}

inline table changes_of(const comparison& result, std::size_t most_rows) {
  table rows{"Brick"};
  if (result.step) add_change(rows.add_row(step_name), *result.step, &*result.step);
  std::size_t shown = 0;
  for (const brick_change& brick : result.bricks) {
    if (!has_room(brick.judged(), shown, most_rows)) break;
    add_change(rows, brick.name, brick);
    ++shown;
  }
  rows.left_out = result.bricks.size() - shown;
  return rows;
}

/// Each value's step, and those of its bricks that are slower or tell what the whole run's row does not.
inline table changes_by_tag(const comparison& result, std::size_t most_rows) {
  std::map<std::pair<std::string_view, bool>, change_outcome> in_whole;
  for (const brick_change& brick : result.bricks)
    in_whole[{brick.name, brick.on_device}] = brick.judged().outcome;
  table rows{"Tag: brick"};
  std::size_t steps = 0;
  std::size_t bricks = 0;
  for (const tag_change& group : result.tag_groups) {
    const auto name_of = [&](std::string_view row) {
      return concat({result.by, "=", group.value, ": ", row});
    };
    if (group.step && has_room(*group.step, steps++, most_rows))
      add_change(rows.add_row(name_of(step_name)), *group.step, &*group.step);
    for (const brick_change& brick : group.bricks) {
      const change_outcome outcome = brick.judged().outcome;
      const bool is_news =
          outcome == change_outcome::slower ||
          (outcome < change_outcome::unchanged && outcome != in_whole[{brick.name, brick.on_device}]);
      if ((is_news || most_rows == 0) && has_room(brick.judged(), bricks++, most_rows))
        add_change(rows, name_of(brick.name), brick);
    }
    rows.left_out += group.bricks.size() + (group.step ? 1 : 0);
  }
  rows.left_out -= rows.rows.size();
  return rows;
}

inline void add_changes(document& out, const comparison& result, std::size_t most_rows) {
  std::size_t noisy = 0;
  result.for_each_row([&](const time_change& row) { noisy += is_only_noise(row) ? 1U : 0U; });
  const auto add_count = [&](std::size_t count, std::string_view outcome) {
    if (count > 0)
      out.evidence += concat({out.evidence.empty() ? "" : ", ", integer_text(count), " ", outcome});
  };
  for (const change_outcome outcome :
       {change_outcome::slower, change_outcome::inconclusive, change_outcome::faster})
    add_count(result.count(outcome), to_string(outcome));
  add_count(noisy, "noisy");
  add_count(result.count(change_outcome::unchanged) - noisy, to_string(change_outcome::unchanged));
  add_count(result.count(change_outcome::negligible), to_string(change_outcome::negligible));

  section* changes = out.add("changes", "", changes_of(result, most_rows));
  if (changes == nullptr) return;
  changes->add(changes_by_tag(result, most_rows));
  changes->footnotes.add({}, "Before and after are the self time of one call.");
  if (result.count(change_outcome::inconclusive) > 0) {
    changes->footnotes.add(
        {}, "An inconclusive change is over the threshold but within the noise: more runs would tell.");
  }
  if (noisy > 0) {
    changes->footnotes.add(
        {}, "A noisy row is within the threshold, but its noise is not: a regression could hide in it.");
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
