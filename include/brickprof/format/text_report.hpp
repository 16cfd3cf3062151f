#pragma once
/// \file
/// Lets `format::text` write the full report of a `profile`.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <brickprof/analysis/analyze.hpp>
#include <brickprof/format/detail/text_details.hpp>
#include <brickprof/format/detail/text_times.hpp>
#include <brickprof/format/text.hpp>

namespace brickprof::inline v1::detail {

/// Only what was measured gets a section. What calls for action comes last, where a terminal shows it.
class text_report {
 public:
  text_report(writer& out, const profile& result, std::size_t top) : page_{out, result, top} {}

  void write(const analysis_options* options) const {
    const profile& result = page_.result;
    const analysis judged = options == nullptr ? analyze(result) : analyze(result, *options);
    const std::vector<tag_section> sections = tag_sections(result);
    write_title();
    write_steps(page_, sections);
    write_bricks(page_, shares_title(), share_basis(result));
    write_categories(page_, share_basis(result));
    write_call_times(page_);
    write_rates(page_);
    write_device_bricks(page_);
    if (judged.device) write_device_summary(page_, *judged.device);
    write_tags(page_, sections);
    write_threads(page_);
    write_call_tree(page_);
    write_metrics(page_);
    write_columns(page_);
    write_shapes(page_);
    write_stacks(page_);
    if (result.memory) write_memory(page_, *result.memory);
    if (!result.bricks.empty() && !result.clock_stopped) write_findings(judged);
    write_notes();
  }

 private:
  void write_title() const {
    const profile& result = page_.result;
    std::string facts{counted(result.bricks.size(), "brick")};
    if (result.threads.size() > 1) facts += text_of(" on ", counted(result.threads.size(), "thread"));
    if (result.processes.size() > 1) facts += text_of(" in ", result.processes.size(), " processes");
    if (!result.clock_stopped) {
      facts += text_of(", ", duration_text(result.self_ns()), " inside them");
      if (result.elapsed_ns() > 0) facts += text_of(", ", duration_text(result.elapsed_ns()), " elapsed");
    }
    if (!result.clock.empty()) facts += ", clock " + result.clock;
    write_paragraph(page_.out, "brickprof: ", {result.name.empty() ? "" : result.name + ",", facts});
    if (result.clock_stopped) write_stopped_clock(page_.out);
    if (result.bricks.empty() && result.steps.count == 0 && result.metrics.empty()) {
      page_.out << "No brick was recorded.\n";
    }
  }

  [[nodiscard]] std::string shares_title() const {
    const thread_stats* stepping = stepping_thread(page_.result);
    if (stepping == nullptr || stepping->self_ns() == page_.result.self_ns()) return "Bricks by self time";
    return text_of("Bricks by self time: ", duration_text(stepping->self_ns()), " on ",
                   page_.thread_title(*stepping), ", which takes the steps");
  }

  void write_findings(const analysis& judged) const {
    constexpr std::size_t most_findings = 5;
    const run_limit limit = judged.verdict.bound_by;
    page_.heading("Verdict and findings");
    std::string verdict{to_string(limit)};
    std::replace(verdict.begin(), verdict.end(), '_', ' ');
    write_paragraph(
        page_.out, "",
        {limit == run_limit::unknown ? "" : "Bound by " + verdict + ".", judged.verdict.evidence});
    const std::size_t found = judged.findings.size();
    const std::size_t listed = page_.top == 0 ? found : page_.shown(std::min(found, most_findings));
    for (std::size_t at = 0; at < listed; ++at) write_finding(at + 1, judged.findings[at]);
    if (listed < found) page_.out << "... and " << count_text(found - listed) << " more\n";
  }

  void write_finding(std::size_t number, const finding& found) const {
    std::string kind{to_string(found.kind)};
    std::replace(kind.begin(), kind.end(), '_', ' ');
    std::string title =
        text_of(found.brick, found.brick.empty() ? "" : ": ", kind, " (", to_string(found.severity));
    if (found.saving_ns) title += text_of("; at most ", duration_text(rounded(*found.saving_ns)));
    if (found.saving_share) title += text_of(", ", percent_text(*found.saving_share), ',');
    const std::string lead = text_of(number, ". ");
    write_paragraph(page_.out, lead, {title + (found.saving_ns ? " to gain)" : ")")});
    write_paragraph(page_.out, std::string(lead.size(), ' '), {found.evidence, found.suggestion});
  }

  void write_notes() const {
    const profile& result = page_.result;
    const bool has_overhead = result.overhead && result.self_ns() > 0;
    if (!has_overhead && result.unavailable.empty() && result.losses.empty() && result.warnings.empty())
      return;
    page_.out << '\n';
    if (has_overhead) {
      const double total_ns = total_overhead_ns(result).value_or(0);
      page_.out << "Overhead: about " << duration_text(rounded(result.overhead->per_scope_ns)) << " a scope, "
                << duration_text(rounded(total_ns)) << " in all, "
                << percent_text(total_ns / static_cast<double>(result.self_ns()))
                << " of the time inside bricks\n";
    }
    for (const auto& [what, why] : result.unavailable)
      write_paragraph(page_.out, "Unavailable: ", {what + ":", why});
    result.for_each_loss([&](const loss& lost) { write_loss(page_.out, lost); });
    for (const std::string& warning : result.warnings) write_paragraph(page_.out, "Warning: ", {warning});
  }

  text_page page_;
};

}  // namespace brickprof::inline v1::detail

#endif
#include <brickprof/detail/epilogue.hpp>
