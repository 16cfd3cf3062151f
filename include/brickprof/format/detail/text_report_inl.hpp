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

inline void write_notes(writer& out, const report::note_list& notes) {
  for (const report::note& note : notes.all)
    write_paragraph(out, concat({note.label, note.label.empty() ? "" : ": "}), {note.text});
}

inline void write_stack(writer& out, const report::stack& stack) {
  out << shortened{stack.brick, 80} << ": " << stack.duration << '\n';
  for (const std::string& frame : stack.frames) out << "  " << shortened{frame, page_width - 2} << '\n';
  if (stack.left_out > 0) out << "  ... and " << counted(stack.left_out, "more frame") << '\n';
}

inline void write_section(writer& out, const report::section& section) {
  write_paragraph(out << '\n', "== ", {section.title});
  write_notes(out, section.notes);
  for (const report::table& table : section.tables) write_table(out, table);
  for (const report::stack& stack : section.stacks) write_stack(out, stack);
  write_left_out(out, section.stacks_left_out);
  write_notes(out, section.footnotes);
}

inline void write_finding(writer& out, std::size_t number, const report::finding_entry& found) {
  std::string title =
      concat({found.brick, found.brick.empty() ? "" : ": ", found.kind, " (", found.severity});
  if (!found.saving.empty())
    title += concat({"; at most ", found.saving, ", ", found.saving_share, ", to gain"});
  const std::string lead = concat({integer_text(number), ". "});
  write_paragraph(out, lead, {title += ')'});
  write_paragraph(out, std::string(lead.size(), ' '), {found.evidence, found.suggestion});
}

inline void write_findings(writer& out, const report::document& report) {
  out << "\n== Verdict and findings\n";
  write_paragraph(out, "", {concat({report.verdict, report.verdict.empty() ? "" : "."}), report.evidence});
  for (std::size_t at = 0; at < report.findings.size(); ++at) write_finding(out, at + 1, report.findings[at]);
  write_left_out(out, report.findings_left_out);
}

}  // namespace plain_text

BRICKPROF_DETAIL_API void text_report::write(writer& out, const report::document& report) {
  write_paragraph(out,
                  "brickprof: ", {concat({report.name, report.name.empty() ? "" : ","}), report.summary});
  plain_text::write_notes(out, report.notes);
  for (const report::section& section : report.sections) plain_text::write_section(out, section);
  if (report.was_judged) plain_text::write_findings(out, report);
  if (!report.footnotes.all.empty() || !report.cautions.all.empty()) out << '\n';
  plain_text::write_notes(out, report.footnotes);
  plain_text::write_notes(out, report.cautions);
}

BRICKPROF_DETAIL_API void text_report::write(writer& out, const profile& result, std::size_t top,
                                             const analysis_options* options) {
  const report::limits most{.rows = top,
                            .call_tree_rows = top,
                            .findings = std::min<std::size_t>(top, 5),
                            .stack_frames = top == 0 ? 0U : 8U};
  const analysis_options defaults;
  write(out, report::of_profile(result, analyze(result, options == nullptr ? defaults : *options), most));
}

}  // namespace brickprof::inline v1::detail
