#pragma once
/// \file
/// The bodies of text_report.hpp: a report as text for a terminal.

#include <algorithm>
#include <cstddef>
#include <string>

#include <brickprof/detail/concat.hpp>
#include <brickprof/format/detail/text_table.hpp>
#include <brickprof/format/text_report.hpp>
#include <brickprof/report/of_profile.hpp>

namespace brickprof::inline v1::detail {

namespace plain_text {

/// A name has one form in a report, so the table with the least room decides.
inline void shorten_names(page& to, const report::document& report, const brick_table& bricks) {
  to.names.add(report);
  for (const brick_stats& brick : bricks.bricks) to.names.add(brick.name);
  const std::size_t least = std::max<std::size_t>(20, to.width * 3 / 10);
  std::size_t widest = std::max(least, to.width * 2 / 3);
  for (const report::section& section : report.sections) {
    for (const report::table& table : section.tables)
      widest = std::min(widest, room_for_names(to, table, least));
  }
  to.names.shorten(widest);
}

inline void write_notes(const page& to, const report::note_list& notes) {
  for (const report::note& note : notes.all)
    to.paragraph(concat({note.label, note.label.empty() ? "" : ": "}), note.text);
}

inline void write_stacks(const page& to, const report::section& section) {
  report::short_names frames{terminal_spelling};
  for (const report::stack& stack : section.stacks) {
    for (const std::string& frame : stack.frames) frames.add(frame);
  }
  frames.shorten(to.width - 2);
  for (const report::stack& stack : section.stacks) {
    to.wrap(0, concat({to.names.shown(stack.brick), ": ", stack.duration}));
    for (const std::string& frame : stack.frames) {
      to.out << "  ";
      to.wrap(2, frames.shown(frame));
    }
    if (stack.left_out > 0) to.out << "  ... and " << counted(stack.left_out, "more frame") << '\n';
  }
  to.left_out(section.stacks_left_out);
}

inline void write_section(const page& to, const report::section& section) {
  to.out << '\n';
  to.paragraph("== ", section.title);
  write_notes(to, section.notes);
  for (const report::table& table : section.tables) write_table(to, table);
  write_stacks(to, section);
  write_notes(to, section.footnotes);
}

inline void write_finding(const page& to, std::size_t number, const report::finding_entry& found) {
  std::string title = found.brick.empty() ? "" : to.names.shown(found.brick) += ": ";
  title += concat({found.kind, " (", found.severity});
  if (!found.saving.empty()) {
    title += concat({"; at most ", found.saving,
                     found.saving_share.empty() ? "" : concat({", ", found.saving_share, ","}), " to gain"});
  }
  const std::string lead = concat({integer_text(number), ". "});
  to.out << lead;
  to.wrap(lead.size(), title += ')');
  to.paragraph(std::string(lead.size(), ' '), concat({found.evidence, " ", found.suggestion}));
}

inline void write_verdict(const page& to, std::string_view lead, std::string_view verdict,
                          std::string_view evidence) {
  if (verdict.empty() && evidence.empty()) return;
  to.paragraph(lead, concat({verdict, verdict.empty() || verdict.ends_with('.') ? "" : ". ", " ", evidence}));
}

inline void write_findings(const page& to, const report::document& report) {
  to.out << "\n== Verdict and findings\n";
  write_verdict(to, "", report.verdict, report.evidence);
  for (const report::phase_verdict& phase : report.phases)
    write_verdict(to, "- ", phase.verdict, phase.evidence);
  for (std::size_t at = 0; at < report.findings.size(); ++at) write_finding(to, at + 1, report.findings[at]);
  to.left_out(report.findings_left_out);
}

}  // namespace plain_text

BRICKPROF_DETAIL_API void text_report::write(writer& out, const report::document& report, std::size_t width,
                                             const brick_table& bricks) {
  constexpr std::size_t narrowest_page = 50;
  plain_text::page to{out, width == 0 ? page_width : std::max(width, narrowest_page)};
  shorten_names(to, report, bricks);
  to.paragraph("brickprof: ", concat({report.name, report.name.empty() ? "" : ", ", report.summary}));
  write_notes(to, report.notes);
  if (report.was_judged) write_findings(to, report);
  for (const report::section& section : report.sections) write_section(to, section);
  if (!report.footnotes.all.empty() || !report.cautions.all.empty()) out << '\n';
  write_notes(to, report.footnotes);
  write_notes(to, report.cautions);
}

BRICKPROF_DETAIL_API void text_report::write(writer& out, const profile& result,
                                             const format::text& options) {
  const report::limits most{.rows = options.top,
                            .call_tree_rows = options.top,
                            .findings = std::min<std::size_t>(options.top, 5),
                            .stack_frames = options.top == 0 ? 0U : 8U,
                            .is_full = options.full};
  const analysis_options defaults;
  const analysis judged = analyze(result, options.analysis == nullptr ? defaults : *options.analysis);
  write(out, report::of_profile(result, judged, most), options.width, result);
}

}  // namespace brickprof::inline v1::detail
