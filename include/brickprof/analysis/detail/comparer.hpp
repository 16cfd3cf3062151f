#pragma once
/// \file
/// Compares two sides' runs as a whole and under each value of a tag, with one budget for false alarms.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/comparison.hpp>
#include <brickprof/analysis/detail/table_comparer.hpp>
#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/profile/profile.hpp>
#include <brickprof/profile/summary.hpp>

namespace brickprof::inline v1::detail::regression {

class comparer {
 public:
  comparer(std::span<const profile> before, std::span<const profile> after, const regression_options& options)
      : options_(options),
        // Pairing halves the degrees of freedom, which a few runs cannot spare.
        pairs_(before.size() >= 5 && before.size() == after.size() ? before.size() : 0),
        whole_(options, pairs_) {
    result_.runs_before = before.size();
    result_.runs_after = after.size();
    result_.threshold = options.threshold;
    result_.by = std::string{options.by};
    if (before.size() == 1 && after.size() == 1) {
      note(
          "With one run a side the noise cannot be known, and runs of one binary often differ by more than "
          "10%. Give several runs a side, alternating.");
    }
    gather(before, 0);
    gather(after, 1);
  }

  comparison finish() && {
    if (!tag_divides_runs_) values_.clear();
    judge();
    result_.added = whole_.lone_bricks(1);
    result_.vanished = whole_.lone_bricks(0);
    note_missing_values();
    if (!whole_.has_same_steps())
      note("The runs took different numbers of steps, and may have done different work.");
    if (!result_.comparable())
      note("The two sides have no brick or step in common, so nothing was compared.");
    return std::move(result_);
  }

 private:
  struct tag_value {
    std::string_view text;
    table_comparer table;
  };

  void note(std::string sentence) {
    if (std::find(result_.notes.begin(), result_.notes.end(), sentence) == result_.notes.end())
      result_.notes.push_back(std::move(sentence));
  }

  void gather(std::span<const profile> runs, std::size_t side) {
    for (const profile& run : runs) {
      if (run.clock_stopped) {
        note("A run whose clock never advanced was left out.");
        continue;
      }
      if (first_ == nullptr) first_ = &run;
      if (run.clock != first_->clock) note("The runs used different clocks.");
      if (run.sampling) note("A run was sampled, so its bricks' times are estimates.");
      if (!run.losses.empty()) note("A run dropped data, so some of its bricks may be incomplete.");
      whole_.add(side, run, run.steps.count);
      if (!options_.by.empty()) gather_values(run, side);
    }
  }

  void gather_values(const profile& run, std::size_t side) {
    for (const tag_group& group : groups_.emplace_back(by_tag(run, options_.by))) {
      const std::string& text = group.tags.begin()->second;
      const auto [position, is_new] = positions_.try_emplace(text, values_.size());
      if (is_new) values_.push_back({text, {options_, pairs_}});
      values_[position->second].table.add(side, group, run.steps.count);
      has_tag_[side] = true;
      tag_divides_runs_ = tag_divides_runs_ || values_.size() > 1 || group.self_ns() != run.self_ns() ||
                          group.steps.count != run.steps.count;
    }
  }

  /// The chance of a false alarm goes to three kinds of rows in fixed parts, and evenly to the rows of each.
  /// So a tag of many values cannot blunt the test of the whole run, nor its many bricks that of its steps.
  void judge() {
    const std::size_t whole_rows = whole_.weigh() + (whole_.has_steps() ? 1 : 0);
    std::size_t step_rows = 0;
    std::size_t brick_rows = 0;
    for (tag_value& value : values_) {
      step_rows += value.table.has_steps() ? 1U : 0U;
      brick_rows += value.table.weigh();
    }
    const auto chance_of_each = [&](double part, std::size_t rows) {
      return options_.false_alarms * part / real(std::max<std::size_t>(rows, 1));
    };
    const double for_steps = step_rows > 0 ? 0.2 : 0;
    const double for_bricks = brick_rows > 0 ? 0.2 : 0;
    const double chance = chance_of_each(1 - for_steps - for_bricks, whole_rows);
    result_.step = whole_.step(chance);
    result_.bricks = whole_.bricks(chance);
    for (const tag_value& value : values_) {
      if (!value.table.is_on_both()) continue;
      result_.tag_groups.push_back({std::string{value.text},
                                    value.table.step(chance_of_each(for_steps, step_rows)),
                                    value.table.bricks(chance_of_each(for_bricks, brick_rows))});
    }
  }

  void note_missing_values() {
    const std::string tag = concat({"the tag \"", options_.by, "\""});
    if (has_tag_[0] != has_tag_[1]) {
      return note(concat({"Only the runs ", has_tag_[0] ? "before" : "after", " have ", tag,
                          ", so nothing was compared by it."}));
    }
    if (!has_tag_[0] && !options_.by.empty() && options_.by != regression_options{}.by)
      return note(concat({"No run has ", tag, ", so nothing was compared by it."}));
    constexpr std::size_t most_named = 5;
    std::string named;
    std::size_t lone = 0;
    for (const tag_value& value : values_) {
      if (!value.table.is_on_both() && ++lone <= most_named)
        named += concat({lone > 1 ? ", \"" : "\"", value.text, "\""});
    }
    if (lone > most_named) named += concat({" and ", count_text(lone - most_named), " more"});
    if (lone > 0)
      note(concat({"Values of ", tag, " that only one side has were not compared: ", named, "."}));
  }

  const regression_options& options_;
  std::size_t pairs_;
  table_comparer whole_;
  std::vector<std::vector<tag_group>> groups_;  // Each run's, which `values_` points into.
  std::vector<tag_value> values_;
  name_map<std::size_t> positions_;
  std::array<bool, 2> has_tag_{};
  bool tag_divides_runs_ = false;
  const profile* first_ = nullptr;
  comparison result_;
};

}  // namespace brickprof::inline v1::detail::regression
