#pragma once
/// \file
/// The result of a regression check, for a terminal and for a pull request.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/analysis/comparison.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/writer.hpp>
#include <brickprof/vocabulary.hpp>

namespace brickprof::inline v1 {

namespace detail {

/// Lays a comparison out once, and spells it as plain text or as Markdown.
class comparison_page {
 public:
  comparison_page(writer& out, bool markdown, std::size_t top) : out_(out), markdown_(markdown), top_(top) {}

  void write(const comparison& result) {
    write_headline(result);
    for (const std::string& note : result.notes)
      out_ << '\n' << (markdown_ ? "> " : "Note: ") << note << '\n';
    write_changes(result);
    write_lone("New bricks", result.added);
    write_lone("Vanished bricks", result.vanished);
  }

 private:
  struct line {
    std::vector<short_text> cells;
    std::string_view name;
    bool on_device = false;
  };

  static short_text change_text(double change) {
    if (change >= 9) return readable_text(1 + change) += 'x';
    const bool is_zero = change > -0.0005 && change < 0.0005;
    return short_text{change > 0 && !is_zero ? "+" : ""} += percent_text(is_zero ? 0 : change);
  }

  static line change_line(const time_change& per_call, const time_change* per_step, std::string_view name) {
    const time_change& judged = per_step != nullptr ? *per_step : per_call;
    short_text noise{"unknown"};
    if (judged.noise) noise = *judged.noise < 9.99 ? percent_text(*judged.noise) : short_text{">999%"};
    return {{short_text{to_string(judged.outcome)}, quantity_text(per_call.before_ns, "ns"),
             quantity_text(per_call.after_ns, "ns"), change_text(per_call.change),
             per_step != nullptr ? change_text(per_step->change) : short_text{"-"}, noise},
            name};
  }

  void write_headline(const comparison& result) {
    const std::string_view strong = markdown_ ? "**" : "";
    const std::string_view answer = result.regressed() ? "Regression" : "No regression";
    out_ << strong << (result.comparable() ? answer : "Nothing to compare") << strong;
    std::string_view separator = ": ";
    for (const change_outcome outcome :
         {change_outcome::slower, change_outcome::inconclusive, change_outcome::faster,
          change_outcome::unchanged, change_outcome::negligible}) {
      if (result.count(outcome) == 0) continue;
      out_ << separator << result.count(outcome) << ' ' << to_string(outcome);
      separator = ", ";
    }
    out_ << ".\n"
         << result.runs_before << (result.runs_before == 1 ? " run" : " runs") << " before, "
         << result.runs_after << " after; the threshold is " << percent_text(result.threshold) << ".\n";
  }

  void write_changes(const comparison& result) {
    std::vector<line> lines;
    if (result.step) lines.push_back(change_line(*result.step, &*result.step, step_name));
    std::size_t shown = 0;
    for (const brick_change& brick : result.bricks) {
      const change_outcome outcome = brick.judged().outcome;
      if (outcome == change_outcome::negligible || (outcome != change_outcome::slower && is_full(shown)))
        break;
      lines.push_back(change_line(brick.per_call, brick.per_step ? &*brick.per_step : nullptr, brick.name));
      lines.back().on_device = brick.on_device;
      ++shown;
    }
    if (lines.empty()) return;
    write_table({"Outcome", "Before", "After", "Per call", "Per step", "Noise"}, lines,
                result.bricks.size() - shown);
    out_ << "\nBefore and after are the self time of one call.\n";
    if (result.count(change_outcome::inconclusive) > 0) {
      out_ << "An inconclusive change is over the threshold but within the noise: more runs would tell.\n";
    }
  }

  void write_lone(std::string_view title, const std::vector<lone_brick>& bricks) {
    if (bricks.empty()) return;
    std::vector<line> lines;
    for (const lone_brick& brick : bricks) {
      if (is_full(lines.size())) break;
      lines.push_back(
          {{percent_text(brick.share), quantity_text(brick.per_call_ns, "ns")}, brick.name, brick.on_device});
    }
    out_ << '\n' << (markdown_ ? "#### " : "") << title << '\n';
    write_table({"Share", "Per call"}, lines, bricks.size() - lines.size());
  }

  [[nodiscard]] bool is_full(std::size_t rows) const noexcept { return top_ != 0 && rows >= top_; }

  /// Names come last, so that a long one is never cut and moves no other column.
  void write_table(const std::vector<std::string_view>& heads, const std::vector<line>& lines,
                   std::size_t left_out) {
    std::vector<std::size_t> widths;
    for (std::size_t column = 0; column < heads.size(); ++column) {
      std::size_t& width = widths.emplace_back(heads[column].size());
      for (const line& row : lines) width = std::max(width, row.cells[column].view().size());
    }
    const auto write_cell = [&](std::size_t column, std::string_view text) {
      out_ << (markdown_ ? "| " : "  ");
      out_.repeat(' ', widths[column] - text.size()) << text << (markdown_ ? " " : "");
    };
    out_ << '\n';
    for (std::size_t column = 0; column < heads.size(); ++column) write_cell(column, heads[column]);
    out_ << (markdown_ ? "| Brick |\n" : "  Brick\n");
    if (markdown_) {
      for (const std::size_t width : widths) (out_ << "| ").repeat('-', width - 1) << ": ";
      out_ << "| :---- |\n";
    }
    for (const line& row : lines) {
      for (std::size_t column = 0; column < heads.size(); ++column) write_cell(column, row.cells[column]);
      write_name(row.name);
      out_ << (row.on_device ? " (device)" : "") << (markdown_ ? " |\n" : "\n");
    }
    if (left_out > 0) out_ << (markdown_ ? "\n" : "  ") << "And " << left_out << " more.\n";
  }

  /// In a code span a name is no markup, link or mention. Its fence is longer than any run of backticks in
  /// it.
  void write_name(std::string_view name) {
    if (!markdown_) {
      out_ << "  " << terminal_text{name};
      return;
    }
    const auto fence = static_cast<std::size_t>(std::count(name.begin(), name.end(), '`')) + 1;
    const std::string_view padding = fence > 1 || name.empty() ? " " : "";
    (out_ << "| ").repeat('`', fence) << padding;
    while (!name.empty()) {
      const character one = take_character(name);
      // Readers differ on a backslash before an escaped bar, so that backslash is spelt out.
      if (one.code == '\\' && name.starts_with('|')) {
        out_ << "\\x5c";
      } else {
        out_ << (one.code == '|' ? "\\" : "") << one;
      }
    }
    (out_ << padding).repeat('`', fence);
  }

  writer& out_;
  bool markdown_;
  std::size_t top_;
};

}  // namespace detail

namespace format {

/// Writes a `comparison`, not a profile.
struct diff {
  bool markdown = false;  ///< GitHub's, with tables. Otherwise plain text.
  std::size_t top = 20;   ///< Rows in each table; 0 for all. Slower bricks are always all shown.

  template <output Output>
  status write(const comparison& result, Output& out) const {
    return detail::write_buffered(
        out, [&](detail::writer& to) { detail::comparison_page{to, markdown, top}.write(result); });
  }
};

}  // namespace format

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
