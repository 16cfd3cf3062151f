#pragma once
/// \file
/// The report as one web page.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <string_view>

#include <brickprof/analysis/analyze.hpp>
#include <brickprof/format/html/answers.hpp>
#include <brickprof/format/html/charts.hpp>
#include <brickprof/format/html/flame.hpp>
#include <brickprof/format/html/page.hpp>
#include <brickprof/format/html/script.hpp>
#include <brickprof/format/html/style.hpp>
#include <brickprof/format/html/tables.hpp>

namespace brickprof::inline v1::format {

/// One file that loads nothing: verdict, findings, sortable tables, a flame graph, histograms, step latency
/// and the roofline. It follows the reader's light or dark setting, and only sorting and zooming need
/// scripts.
struct html {
  static constexpr std::string_view suffix = ".html";

  analysis_options analysis = {};
  std::size_t top = 0;  ///< Rows in a table of bricks; 0 for all.

  template <output Output>
  status write(const profile& result, Output& out) const {
    return detail::write_buffered(out, [&](detail::writer& to) { write_page({to, result}); });
  }

 private:
  void write_page(const detail::html::page& to) const {
    const brickprof::analysis answer = analyze(to.run, analysis);
    write_head(to);
    write_verdict(to, answer);
    write_cautions(to);
    write_findings(to, answer);
    write_bricks(to, /*on_a_device=*/true, top);
    write_bricks(to, /*on_a_device=*/false, top);
    write_flame(to);
    write_histograms(to);
    to.out << "<div class=\"pair\">\n";
    write_steps(to);
    write_roofline(to, answer.roofline, analysis.peaks);
    to.out << "</div>\n";
    write_groups(to);
    write_probe_tables(to);
    write_stacks(to);
    to.out << "<script>" << detail::html::script << "</script>\n</body>\n</html>\n";
  }

  static void write_head(const detail::html::page& to) {
    const detail::html_text title{to.run.name.empty() ? std::string_view{"Profile"} : to.run.name};
    to.out << R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>)" << title
           << " - brickprof</title>\n<style>" << detail::html::style << "</style>\n</head>\n<body>\n<h1>"
           << title << " <small>brickprof" << (to.run.clock.empty() ? "" : " &middot; clock: ")
           << detail::html_text{to.run.clock} << "</small></h1>\n";
  }
};

}  // namespace brickprof::inline v1::format

#endif
#include <brickprof/detail/epilogue.hpp>
