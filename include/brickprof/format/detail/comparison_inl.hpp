#pragma once
/// \file
/// The bodies of comparison.hpp: a comparison's report as plain text or as Markdown.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/format/comparison.hpp>
#include <brickprof/format/detail/text_names.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1::detail {

/// In a code span a name is no markup, link or mention. Its fence is longer than any run of backticks in it.
inline void write_code_span(writer& out, std::string_view name) {
  const auto fence = static_cast<std::size_t>(std::count(name.begin(), name.end(), '`')) + 1;
  const std::string_view padding = fence > 1 || name.empty() ? " " : "";
  out.repeat('`', fence) << padding;
  while (!name.empty()) {
    const character one = take_character(name);
    // Readers differ on a backslash before an escaped bar, so that backslash is spelt out.
    if (one.code == '\\' && name.starts_with('|')) {
      out << "\\x5c";
    } else {
      out << (one.code == '|' ? "\\" : "") << one;
    }
  }
  (out << padding).repeat('`', fence);
}

class comparison_writer {
 public:
  comparison_writer(writer& out, bool markdown) noexcept : out_(out), markdown_(markdown) {}

  void write(const report::document& report) {
    names_.add(report);
    names_.shorten(widest_name);
    if (!report.verdict.empty()) {
      const std::string_view strong = markdown_ ? "**" : "";
      begin_block() << strong << report.verdict << strong << (report.evidence.empty() ? "" : ": ")
                    << report.evidence << ".\n"
                    << report.summary << '\n';
    }
    for (const report::note& note : report.notes.all) write_note(begin_block(), note);
    for (const report::section& section : report.sections) {
      if (!section.title.empty()) write_title(section.title);
      for (const report::note& note : section.notes.all) write_note(begin_block(), note);
      for (const report::table& table : section.tables) write_table(table);
      if (!section.footnotes.all.empty()) begin_block();
      for (const report::note& note : section.footnotes.all) write_note(out_, note);
    }
  }

 private:
  static constexpr std::size_t widest_name = 64;

  /// Blocks have an empty line between them.
  writer& begin_block() {
    if (has_begun_) out_ << '\n';
    has_begun_ = true;
    return out_;
  }

  /// It may hold a tag's value, which must not become markup.
  void write_title(std::string_view title) {
    begin_block() << (markdown_ ? "#### " : "");
    for (const char byte : names_.shown(title)) {
      if (markdown_ && std::string_view{"\\`*[]<&"}.find(byte) != std::string_view::npos) out_ << '\\';
      out_ << byte;
    }
    out_ << '\n';
  }

  void write_note(writer& out, const report::note& note) const {
    if (!note.label.empty()) markdown_ ? out << "> " : out << note.label << ": ";
    out << names_.shown(note.text) << '\n';
  }

  void write_cell(std::string_view text, std::size_t width) const {
    (out_ << (markdown_ ? "| " : "  ")).repeat(' ', width - text.size()) << text << (markdown_ ? " " : "");
  }

  void write_table(const report::table& table) {
    const std::string_view before_name = markdown_ ? "| " : "  ";
    const std::string_view after_name = markdown_ ? " |\n" : "\n";
    std::vector<std::size_t> widths;
    begin_block();
    for (const report::column& column : table.columns) {
      std::size_t& width = widths.emplace_back(column.title.size());
      for (const report::cell& cell : column.cells) width = std::max(width, cell.shown().size());
      write_cell(column.title, width);
    }
    out_ << before_name << table.names_title << after_name;
    if (markdown_) {
      for (const std::size_t width : widths) (out_ << "| ").repeat('-', width - 1) << ": ";
      out_ << "| :---- |\n";
    }
    for (std::size_t at = 0; at < table.rows.size(); ++at) {
      const report::row& row = table.rows[at];
      for (std::size_t column = 0; column < widths.size(); ++column)
        write_cell(table.columns[column].cells[at].shown(), widths[column]);
      out_ << before_name;
      if (markdown_) {
        write_code_span(out_, names_.shown(row.name));
      } else {
        out_ << names_.shown(row.name);
      }
      out_ << (row.remark.empty() ? "" : " ") << row.remark << after_name;
    }
    if (table.left_out > 0) out_ << (markdown_ ? "\n" : "  ") << "And " << table.left_out << " more.\n";
  }

  writer& out_;
  report::short_names names_{terminal_spelling};
  bool markdown_;
  bool has_begun_ = false;
};

BRICKPROF_DETAIL_API void write_comparison(writer& out, const report::document& report, bool markdown) {
  comparison_writer{out, markdown}.write(report);
}

}  // namespace brickprof::inline v1::detail
