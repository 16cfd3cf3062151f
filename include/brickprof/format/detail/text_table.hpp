#pragma once
/// \file
/// Lays a report's table out so that it fits the page, whatever it holds.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/format/detail/text_layout.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1::detail::plain_text {

inline constexpr std::size_t gap = 2;

inline std::string indented_name(const report::row& row) {
  return std::string(std::size_t{2} * row.depth, ' ').append(row.name);
}

inline std::size_t text_width(const report::column& column) {
  std::size_t width = terminal_width(column.title);
  for (const report::cell& cell : column.cells)
    width = std::max(width, std::min(terminal_width(cell.shown()), column.widest));
  return std::min(width, report::usual_cell_width);
}

/// With the gap before it, and a share with its bar.
inline std::size_t full_width(const report::column& column) {
  std::size_t bar = 0;
  for (const report::cell& cell : column.cells) bar = std::max(bar, bar_text(cell.bar, 1000).size());
  return gap + text_width(column) + (bar == 0 ? 0 : gap + bar);
}

/// Spaces are owed until something follows them, so that no line ends in any.
class line_writer {
 public:
  explicit line_writer(writer& out) noexcept : out_(out) {}

  void skip(std::size_t columns) noexcept { owed_ += columns; }

  void left(std::string_view text, std::size_t width) {
    if (text.empty()) return skip(width);
    out_.repeat(' ', owed_);
    owed_ = width - write_shortened(out_, {text, width});
  }

  void right(std::string_view text, std::size_t width) {
    const std::size_t spare = width - std::min(width, terminal_width(text));
    skip(spare);
    left(text, width - spare);
  }

 private:
  writer& out_;
  std::size_t owed_ = 0;
};

/// Writes the names and the columns from `first` up to `last`.
inline void write_columns(writer& out, const report::table& table, std::size_t names_width, std::size_t first,
                          std::size_t last) {
  std::vector<std::size_t> text_widths(last);
  std::vector<std::size_t> full_widths(last);
  for (std::size_t at = first; at < last; ++at) {
    text_widths[at] = text_width(table.columns[at]);
    full_widths[at] = full_width(table.columns[at]);
  }
  // The titles are line 0.
  for (std::size_t number = 0; number <= table.rows.size(); ++number) {
    line_writer line{out};
    line.left(number == 0 ? table.names_title : indented_name(table.rows[number - 1]), names_width);
    for (std::size_t at = first; at < last; ++at) {
      const report::column& column = table.columns[at];
      const std::string text = number == 0 ? column.title : column.cells[number - 1].shown();
      line.skip(gap);
      if (column.kind == report::column_kind::text) {
        line.left(text, text_widths[at]);
      } else {
        line.right(text.empty() ? std::string_view{"-"} : text, text_widths[at]);
      }
      if (const std::size_t bar = full_widths[at] - gap - text_widths[at]; bar > 0) {
        line.skip(gap);
        line.left(bar_text(number == 0 ? 0 : column.cells[number - 1].bar, 1000), bar - gap);
      }
    }
    out << '\n';
  }
}

inline void write_left_out(writer& out, std::size_t count) {
  if (count > 0) out << "... and " << count_text(count) << " more\n";
}

/// Columns that do not fit beside the names go on in another table below.
inline void write_table(writer& out, const report::table& table) {
  constexpr std::size_t least_names_width = 20;
  std::size_t names = terminal_width(table.names_title);
  for (const report::row& row : table.rows) names = std::max(names, terminal_width(indented_name(row)));
  for (std::size_t first = 0, last = 0; first < table.columns.size(); first = last) {
    std::size_t taken = 0;
    for (; last < table.columns.size(); ++last) {
      const std::size_t width = full_width(table.columns[last]);
      if (std::min(names, least_names_width) + taken + width > page_width) break;
      taken += width;
    }
    if (first > 0) out << '\n';
    write_columns(out, table, std::min(names, page_width - taken), first, last);
  }
  if (!table.sums_rest) write_left_out(out, table.left_out);
}

}  // namespace brickprof::inline v1::detail::plain_text
