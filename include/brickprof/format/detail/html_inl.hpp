#pragma once
/// \file
/// The bodies of html.hpp: a report as a web page.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include <brickprof/format/detail/html_charts.hpp>
#include <brickprof/format/detail/html_flame.hpp>
#include <brickprof/format/detail/html_page.hpp>
#include <brickprof/format/detail/html_script.hpp>
#include <brickprof/format/detail/html_sections.hpp>
#include <brickprof/format/detail/html_style.hpp>
#include <brickprof/format/html.hpp>
#include <brickprof/report/of_profile.hpp>

namespace brickprof::inline v1::detail {

namespace html {

inline void write_head(writer& out, const report::document& report) {
  const html_text title{report.name.empty() ? std::string_view{"Profile"} : report.name};
  out << R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>)"
      << title << " - brickprof</title>\n<style>" << style << "</style>\n</head>\n<body>\n<h1>" << title
      << " <small>brickprof &middot; " << html_text{report.summary} << "</small></h1>\n";
  write_notes(out, report.notes);
}

inline void write_verdict(const page& to, const report::document& report) {
  to.begin_section("verdict", report.verdict.empty() ? std::string_view{"No verdict"} : report.verdict);
  to.out << "<p>" << html_text{report.evidence} << "</p>\n<dl class=\"facts\">\n";
  for (const report::note& each : report.highlights.all)
    to.out << "<div><dt>" << html_text{each.label} << "</dt><dd>" << html_text{each.text} << "</dd></div>\n";
  to.out << "</dl>\n";
  to.end_section();
}

inline void write_cautions(const page& to, const report::note_list& cautions) {
  if (cautions.all.empty()) return;
  to.begin_section("cautions", "Cautions");
  write_notes(to.out, cautions);
  to.end_section();
}

inline void write_findings(const page& to, const report::document& report) {
  to.begin_section("findings", "Findings",
                   report.findings.empty() ? "Nothing stands out in what was measured." : "");
  to.out << "<ol class=\"findings\">\n";
  for (const report::finding_entry& found : report.findings) {
    to.out << "<li><span class=\"severity " << found.severity << "\">" << found.severity
           << "</span><div><p><b>"
           // A kernel's name can run to a thousand characters.
           << html_text{found.brick.empty() ? "Whole run" : start_of(found.brick, 100)} << ": " << found.kind
           << ".</b> " << html_text{found.evidence} << "</p><p class=\"advice\">"
           << html_text{found.suggestion} << "</p></div>";
    if (!found.saving.empty()) {
      to.out << R"(<div class="saving"><span class="dim">saves at most</span> <b>)" << found.saving_share
             << "</b><p class=\"dim\">" << found.saving << "</p></div>";
    }
    to.out << "</li>\n";
  }
  to.out << "</ol>\n";
  write_left_out(to.out, report.findings.size(), report.findings_left_out);
  to.end_section();
}

/// The sections that come before the charts, in this order. All others follow the charts.
inline constexpr std::array<std::string_view, 4> leading_sections{"step-times", "devices", "device-bricks",
                                                                  "bricks"};

inline void write_sections(const page& to, const report::document& report, std::string_view id) {
  std::size_t number = 0;
  for (const report::section& section : report.sections) {
    if (section.id == id) write_section(to, section, ++number);
  }
}

inline void write_other_sections(const page& to, const report::document& report) {
  std::string_view previous;
  for (const report::section& section : report.sections) {
    const bool leads = std::count(leading_sections.begin(), leading_sections.end(), section.id) > 0;
    if (!leads && section.id != previous) write_sections(to, report, previous = section.id);
  }
}

}  // namespace html

BRICKPROF_DETAIL_API void write_html(writer& out, const report::document& report, const profile& run,
                                     const analysis& judged, const machine_peaks& peaks) {
  const html::page to{out, run};
  html::write_head(out, report);
  write_verdict(to, report);
  write_cautions(to, report.cautions);
  write_findings(to, report);
  for (const std::string_view id : html::leading_sections) write_sections(to, report, id);
  write_flame(to);
  write_histograms(to);
  out << "<div class=\"pair\">\n";
  write_steps(to);
  write_roofline(to, judged.roofline, peaks);
  out << "</div>\n";
  write_other_sections(to, report);
  html::write_notes(out, report.footnotes);
  out << "<script>" << html::script << "</script>\n</body>\n</html>\n";
}

BRICKPROF_DETAIL_API void write_html(writer& out, const profile& run, const analysis_options& options,
                                     std::size_t top) {
  // A trace's call tree can have a million nodes, and the flame graph shows it too.
  const report::limits most{.rows = top, .call_tree_rows = top == 0 ? 200 : top, .is_wide = true};
  const analysis judged = analyze(run, options);
  write_html(out, report::of_profile(run, judged, most), run, judged, options.peaks);
}

}  // namespace brickprof::inline v1::detail
