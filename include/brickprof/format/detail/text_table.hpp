#pragma once
/// \file
/// Lays a report's table out so that it fits the page, whatever it holds.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/detail/concat.hpp>
#include <brickprof/format/detail/text_page.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1::detail::plain_text {

inline constexpr std::size_t gap = 2;

inline std::size_t indent_of(const page& to, const report::row& row) {
  return std::size_t{to.width < 80 ? 1U : 2U} * row.depth;
}

/// The widest name that leaves a table in one piece, with short bars. Below `least`, it had better be split.
inline std::size_t room_for_names(const page& to, const report::table& table, std::size_t least) {
  std::size_t fixed = 0;
  std::size_t margin = 0;
  std::vector<std::size_t> wanted{to.names.wanted_width(table.names_title)};
  for (const report::row& row : table.rows) {
    wanted[0] = std::max(wanted[0], to.names.wanted_width(row.name));
    margin = std::max(margin, indent_of(to, row) + (row.remark.empty() ? 0 : 1 + row.remark.size()));
  }
  for (const report::column& column : table.columns) {
    std::size_t width = to.names.wanted_width(column.title);
    for (const report::cell& cell : column.cells)
      width = std::max(width, to.names.wanted_width(cell.shown()));
    fixed += gap + (column.kind == report::column_kind::share ? gap + bar_width / 4 : 0);
    if (column.kind == report::column_kind::text) {
      wanted.push_back(width);
    } else {
      fixed += std::min(width, report::usual_cell_width);
    }
  }
  const std::size_t longest = *std::max_element(wanted.begin(), wanted.end());
  std::size_t room = std::min(longest, to.width);
  for (; room > least; --room) {
    std::size_t taken = fixed + margin;
    for (const std::size_t width : wanted) taken += std::min(width, room);
    if (taken <= to.width) break;
  }
  return room == longest ? to.width : room;
}

/// A column as it is written. Line 0 is its title.
struct spelt_column {
  std::vector<std::string> lines;
  std::size_t width = 0;

  void add(std::string_view text) {
    lines.emplace_back(text);
    width = std::max(width, terminal_width(text));
  }
};

/// Spaces are owed until something follows them, so that no line ends in any.
class line_writer {
 public:
  explicit line_writer(writer& out) noexcept : out_(out) {}

  void left(std::string_view text, std::size_t width) {
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    const std::size_t taken = text.empty() ? 0 : write_shortened(pay(), {text, width});
    owed_ += width - taken + gap;
  }

  void right(std::string_view text, std::size_t width) {
    const std::size_t spare = width - std::min(width, terminal_width(text));
    owed_ += spare;
    left(text, width - spare);
  }

 private:
  writer& pay() {
    out_.repeat(' ', owed_);
    owed_ = 0;
    return out_;
  }

  writer& out_;
  std::size_t owed_ = 0;
};

/// Writes the names and the columns from `first` up to `last`. Bars get the `spare` columns.
inline void write_columns(const page& to, const report::table& table, const spelt_column& names,
                          const std::vector<spelt_column>& columns, std::size_t first, std::size_t last,
                          std::size_t spare) {
  std::size_t shares = 0;
  for (std::size_t at = first; at < last; ++at)
    shares += table.columns[at].kind == report::column_kind::share ? 1U : 0U;
  const std::size_t each = spare / std::max<std::size_t>(shares, 1);
  const std::size_t bars = each < gap + bar_width / 4 ? 0 : std::min(each - gap, bar_width);
  for (std::size_t number = 0; number < names.lines.size(); ++number) {
    line_writer line{to.out};
    line.left(names.lines[number], names.width);
    for (std::size_t at = first; at < last; ++at) {
      const report::column& column = table.columns[at];
      const std::string_view text = columns[at].lines[number];
      if (column.kind == report::column_kind::text) {
        line.left(text, columns[at].width);
      } else {
        line.right(text.empty() ? "-" : text, columns[at].width);
      }
      if (column.kind != report::column_kind::share || bars == 0) continue;
      const std::size_t bar = number == 0 ? 0 : column.cells[number - 1].bar;
      line.left(std::string(bar == 0 ? 0 : std::max<std::size_t>((bar * bars + 500) / 1000, 1), '#'), bars);
    }
    to.out << '\n';
  }
}

/// Columns that do not fit beside the names go on in another table below.
inline void write_table(const page& to, const report::table& table) {
  spelt_column names;
  names.add(to.names.shown(table.names_title));
  for (const report::row& row : table.rows) {
    names.add(concat({std::string(indent_of(to, row), ' '), to.names.shown(row.name),
                      row.remark.empty() ? "" : " ", row.remark}));
  }
  std::vector<spelt_column> columns;
  for (const report::column& column : table.columns) {
    spelt_column& spelt = columns.emplace_back();
    const bool is_text = column.kind == report::column_kind::text;
    spelt.add(to.names.shown(column.title));
    for (const report::cell& cell : column.cells)
      spelt.add(is_text ? to.names.shown(cell.text) : cell.shown());
    if (!is_text) spelt.width = std::clamp<std::size_t>(spelt.width, 1, report::usual_cell_width);
  }
  for (std::size_t first = 0, last = 0; first < columns.size(); first = last) {
    std::size_t taken = names.width;
    do taken += gap + columns[last++].width;
    while (last < columns.size() && taken + gap + columns[last].width <= to.width);
    if (first > 0) to.out << '\n';
    write_columns(to, table, names, columns, first, last, to.width - std::min(taken, to.width));
  }
  if (!table.sums_rest) to.left_out(table.left_out);
}

}  // namespace brickprof::inline v1::detail::plain_text
