#pragma once
/// \file
/// A report's sections in HTML, with sortable tables.

#include <cstddef>
#include <string>
#include <string_view>

#include <brickprof/format/detail/html_page.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1::detail::html {

inline void write_notes(writer& out, const report::note_list& notes) {
  for (const report::note& note : notes.all) {
    out << "<p>";
    if (!note.label.empty()) out << "<b>" << html_text{note.label} << ":</b> ";
    out << html_text{note.text} << "</p>\n";
  }
}

inline void write_left_out(writer& out, std::size_t shown, std::size_t left_out) {
  if (left_out == 0) return;
  out << "<p class=\"dim\">These are the first " << count_text(shown) << " of "
      << count_text(shown + left_out) << ".</p>\n";
}

/// Ends a cell whose tag is still open. A text that the style may cut is also its tooltip.
inline void end_cell(writer& out, std::string_view text) {
  if (text.size() > 32) out << " title=\"" << html_text{text} << '"';
  out << '>' << html_text{text} << "</td>";
}

inline void write_row(const page& to, const report::table& table, std::size_t at) {
  const report::row& row = table.rows[at];
  to.out << "<tr><td class=\"text\"";
  if (row.depth > 0) to.out << " style=\"--depth:" << row.depth << '"';
  end_cell(to.out, row.name);
  for (const report::column& column : table.columns) {
    const report::cell& cell = column.cells[at];
    to.out << (column.kind == report::column_kind::text ? "<td class=\"text\"" : "<td");
    if (cell.value && !table.is_tree) to.out << " data-value=\"" << real_text(*cell.value) << '"';
    if (cell.bar > 0) {
      to.out << R"( class="bar" style="--hue:)" << to.hue(row.name) << ";--bar:" << share_text(cell.bar, 1000)
             << '"';
    }
    end_cell(to.out, cell.shown());
  }
  to.out << "</tr>\n";
}

inline void write_table(const page& to, const report::table& table) {
  const auto write_title = [&](std::string_view title, bool is_text) {
    const bool sorts = !table.is_tree && !title.empty();
    to.out << (is_text ? "<th class=\"text\">" : "<th>") << (sorts ? "<button title=\"Sort\">" : "")
           << html_text{title} << (sorts ? "</button></th>" : "</th>");
  };
  to.out << "<div class=\"scroll\"><table><thead><tr>";
  write_title(table.names_title, true);
  for (const report::column& column : table.columns)
    write_title(column.title, column.kind == report::column_kind::text);
  to.out << "</tr></thead><tbody>\n";
  const std::size_t shown = table.rows.size() - (table.sums_rest ? 1 : 0);
  for (std::size_t at = 0; at < table.rows.size(); ++at) {
    // Only the first body is sorted, so the sum of the rest stays last.
    if (at == shown) to.out << "</tbody><tbody>\n";
    write_row(to, table, at);
  }
  to.out << "</tbody></table></div>\n";
  write_left_out(to.out, shown, table.left_out);
}

/// `number` counts the sections with this id, from 1.
inline void write_section(const page& to, const report::section& section, std::size_t number) {
  to.begin_section(number == 1 ? section.id : concat({section.id, "-", integer_text(number)}), section.title);
  write_notes(to.out, section.notes);
  for (const report::table& table : section.tables) write_table(to, table);
  for (const report::stack& stack : section.stacks) {
    to.out << "<details><summary>" << html_text{stack.brick} << " (" << stack.duration << ")</summary><pre>";
    for (const std::string& frame : stack.frames) to.out << html_text{frame} << '\n';
    to.out << "</pre>";
    write_left_out(to.out, stack.frames.size(), stack.left_out);
    to.out << "</details>\n";
  }
  write_left_out(to.out, section.stacks.size(), section.stacks_left_out);
  write_notes(to.out, section.footnotes);
  to.end_section();
}

}  // namespace brickprof::inline v1::detail::html
