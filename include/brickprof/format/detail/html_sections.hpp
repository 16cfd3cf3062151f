#pragma once
/// \file
/// A report's sections in HTML, with sortable tables.

#include <cstddef>
#include <string>
#include <string_view>

#include <brickprof/format/detail/html_page.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1::detail::html {

inline void write_notes(const page& to, const report::note_list& notes) {
  for (const report::note& note : notes.all) {
    to.out << "<p>";
    if (!note.label.empty()) to.out << "<b>" << html_text{note.label} << ":</b> ";
    to.named(note.text) << "</p>\n";
  }
}

inline void write_left_out(writer& out, std::size_t shown, std::size_t left_out) {
  if (left_out == 0) return;
  out << "<p class=\"dim\">These are the first " << count_text(shown) << " of "
      << count_text(shown + left_out) << ".</p>\n";
}

inline void write_row(const page& to, const report::table& table, std::size_t at) {
  const report::row& row = table.rows[at];
  to.out << "<tr><td class=\"text\"";
  if (row.depth > 0) to.out << " style=\"--depth:" << row.depth << '"';
  to.out << "><div>";
  to.named(row.name) << (row.remark.empty() ? "" : " ") << html_text{row.remark} << "</div></td>";
  for (const report::column& column : table.columns) {
    const report::cell& cell = column.cells[at];
    if (column.kind == report::column_kind::text) {
      to.out << "<td class=\"text\"><div>";
      to.named(cell.text) << "</div></td>";
      continue;
    }
    to.out << (column.kind == report::column_kind::share ? "<td class=\"share\"" : "<td");
    if (cell.value && !table.is_tree) to.out << " data-value=\"" << real_text(*cell.value) << '"';
    if (cell.bar > 0) {
      to.out << " style=\"--hue:" << to.hue(row.name) << ";--bar:" << share_text(cell.bar, 1000) << '"';
    }
    to.out << '>' << html_text{cell.shown()} << "</td>";
  }
  to.out << "</tr>\n";
}

inline void write_table(const page& to, const report::table& table) {
  const auto write_title = [&](std::string_view title, report::column_kind kind) {
    const bool sorts = !table.is_tree && !title.empty();
    to.out << (kind == report::column_kind::text    ? "<th class=\"text\">"
               : kind == report::column_kind::share ? "<th class=\"share\">"
                                                    : "<th>")
           << (sorts ? "<button title=\"Sort\">" : "");
    to.named(title) << (sorts ? "</button></th>" : "</th>");
  };
  to.out << "<div class=\"scroll\"><table><thead><tr>";
  write_title(table.names_title, report::column_kind::text);
  for (const report::column& column : table.columns) write_title(column.title, column.kind);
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

/// All but its card and its title.
inline void write_content(const page& to, const report::section& section) {
  write_notes(to, section.notes);
  for (const report::table& table : section.tables) write_table(to, table);
  for (const report::stack& stack : section.stacks) {
    to.out << "<details><summary>";
    to.named(stack.brick) << " (" << stack.duration << ")</summary><pre>";
    for (const std::string& frame : stack.frames) to.out << html_text{frame} << '\n';
    to.out << "</pre>";
    write_left_out(to.out, stack.frames.size(), stack.left_out);
    to.out << "</details>\n";
  }
  write_left_out(to.out, section.stacks.size(), section.stacks_left_out);
  write_notes(to, section.footnotes);
}

inline void write_section(const page& to, const report::section& section, std::size_t number) {
  to.begin_section(numbered_id(section.id, number), section.title);
  write_content(to, section);
  to.end_section();
}

}  // namespace brickprof::inline v1::detail::html
