// The formats only lay the model out: whatever it holds shows in each of them, in its row and its order.

#include <sstream>

#include <brickprof/format/comparison.hpp>
#include <brickprof/format/html.hpp>
#include <brickprof/format/text_report.hpp>
#include <brickprof/report/of_profile.hpp>

#include "format/samples.hpp"

namespace renderers_test {

using namespace samples;
namespace report = bp::detail::report;
using words = std::vector<std::string>;

/// Without the dashes of what is not known, bars, and Markdown's cell borders and backticks.
words words_in(std::string text) {
  std::erase(text, '`');
  words found;
  std::istringstream in{text};
  for (std::string word; in >> word;) {
    if (word != "-" && word != "|" && word.find_first_not_of('#') != std::string::npos) found.push_back(word);
  }
  return found;
}

std::string without_markup(std::string_view page) {
  std::string text;
  bool in_tag = false;
  for (const char byte : page) {
    if (byte == '<') text += ' ';
    in_tag = in_tag || byte == '<';
    if (!in_tag) text += byte;
    in_tag = in_tag && byte != '>';
  }
  return text;
}

bool shows(const std::string& output, const std::string& part) {
  const words all = words_in(output);
  const words wanted = words_in(part);
  return std::search(all.begin(), all.end(), wanted.begin(), wanted.end()) != all.end();
}

/// The titles and then each row, in the columns from `first` up to `last`.
std::string lines(const report::table& table, std::size_t first, std::size_t last, bool names_last = false) {
  std::string text;
  for (std::size_t line = 0; line <= table.rows.size(); ++line) {
    std::string name = table.names_title;
    if (line > 0) (name = table.rows[line - 1].name).append(" ").append(table.rows[line - 1].remark);
    if (!names_last) text += name;
    for (std::size_t at = first; at < last; ++at) {
      const report::column& column = table.columns[at];
      text.append(" ").append(line == 0 ? column.title : column.cells.at(line - 1).shown());
    }
    text.append(" ").append(names_last ? name : "").append("\n");
  }
  return text;
}

/// A table that is too wide for the text goes on below, with its names again.
bool shows_in_parts(const std::string& output, const report::table& table) {
  for (std::size_t first = 0, last = 0; first < table.columns.size(); first = last) {
    for (last = table.columns.size(); !shows(output, lines(table, first, last));) {
      if (--last == first) return false;
    }
  }
  return true;
}

std::string as_page(const report::document& model) {
  return rendered([&](bp::detail::writer& to) { bp::detail::write_html(to, model, {}, {}); });
}

std::string as_comparison(const report::document& model, bool markdown) {
  std::string text =
      rendered([&](bp::detail::writer& to) { bp::detail::write_comparison(to, model, markdown); });
  for (std::size_t at = 0; (at = text.find("\n| --")) != std::string::npos;)
    text.erase(at, text.find('\n', at + 1) - at);
  return text;
}

void check_notes(const std::string& output, const report::note_list& notes) {
  for (const report::note& note : notes.all) {
    INFO(note.text);
    CHECK(shows(output, note.text));
  }
}

void check_whole(const std::string& output, const report::document& model) {
  INFO(output);
  CHECK(shows(output, model.summary));
  CHECK(shows(output, model.evidence));
  CHECK(has(output, model.verdict));
  for (const report::phase_verdict& phase : model.phases)
    CHECK((has(output, phase.verdict) && shows(output, phase.evidence)));
  for (const report::note_list* notes : {&model.notes, &model.footnotes, &model.cautions})
    check_notes(output, *notes);
  for (const report::finding_entry& found : model.findings) {
    CHECK(shows(output, found.evidence + " " + found.suggestion));
    CHECK(has(output, found.saving_share));
  }
  for (const report::section& section : model.sections) {
    INFO(section.title);
    CHECK(shows(output, section.title));
    check_notes(output, section.notes);
    check_notes(output, section.footnotes);
    for (const report::table& table : section.tables) CHECK(shows_in_parts(output, table));
    for (const report::stack& stack : section.stacks) {
      for (const std::string& frame : stack.frames) CHECK(shows(output, frame));
    }
  }
}

/// With no text that HTML escapes or that a terminal shortens.
bp::profile plain_run() {
  bp::profile run = everything();
  run.losses[0].remedy = "raise N";
  run.shapes[0].shape = "f32[8]";
  return run;
}

TEST_CASE("every table, cell and note of a profile's report shows in the text and on the page") {
  const bp::profile run = plain_run();
  for (const report::limits& most : {report::limits{}, {.is_wide = true}, {1, 1, 1, 1}}) {
    report::document model = report::of_profile(run, bp::analyze(run), most);
    REQUIRE(model.sections.size() >= 17);
    model.phases.push_back({"decode is bound by memory", "It reads."});
    model.findings.push_back({"Zstd", "unstable", "note", "1 ms", "7.5%", "It varies.", "Tag it."});
    check_whole(as_text(model, 160), model);
    check_whole(without_markup(as_page(model)), model);
  }
}

TEST_CASE("the page has every section that the text has") {
  const std::string page = written(bp::format::html{}, plain_run());
  std::size_t sections = 0;
  for (const std::string& line :
       lines_of(written(bp::format::text{.full = true, .width = 200}, plain_run()))) {
    if (!line.starts_with("== ") || line == "== Verdict and findings") continue;
    INFO(line);
    CHECK(has(page, std::string{"<h2>"}.append(line, 3).append("</h2>")));
    ++sections;
  }
  CHECK(sections >= 18);
}

TEST_CASE("every table, cell and note of a comparison shows in the text and in Markdown") {
  bp::comparison changes{2,  3,  0.1, bp::time_change{1e6, 2e6, 1, 0.05, bp::change_outcome::slower},
                         {}, {}, {},  {}};
  changes.bricks = {{"Gemm", true, 0.5, {900, 1200, 0.33, {}, bp::change_outcome::inconclusive}, {}}};
  changes.added = {{"New", false, 3000, 0.25}};
  changes.vanished = {{"Old", true, 2000, 0.125}};
  changes.notes = {"The runs used different clocks."};
  const bp::rank_comparison ranks{{{0, "a.json", 100, 60, 0}, {1, "b.json", 155, 5}}, 1, "It is rank 1."};
  std::size_t tables = 0;
  for (const report::document& model : {report::of_comparison(changes, 0), report::of_comparison(ranks)}) {
    for (const bool markdown : {false, true}) {
      const std::string output = as_comparison(model, markdown);
      INFO(output);
      CHECK((has(output, model.verdict) && has(output, model.evidence) && has(output, model.summary)));
      check_notes(output, model.notes);
      for (const report::section& section : model.sections) {
        const report::table& table = section.tables.at(0);
        CHECK(shows(output, section.title + " " + lines(table, 0, table.columns.size(), true)));
        check_notes(output, section.footnotes);
        ++tables;
      }
    }
  }
  CHECK(tables == 8);
  CHECK(written(bp::format::rank_table{}, ranks) ==
        "  rank   starts    work  communication  profile\n"
        "     0     0 ns  100 ns          60 ns  a.json\n"
        "     1  unknown  155 ns           5 ns  b.json\n\n"
        "It is rank 1.\n");
}

void check_both_show(const bp::profile& run, const std::string& part) {
  for (const std::string& output :
       {written(bp::format::text{.full = true}, run), without_markup(written(bp::format::html{}, run))}) {
    INFO(part << " in\n" << output);
    CHECK(shows(output, part));
  }
}

TEST_CASE("a metric in percent is the user's number, and a column in percent is a fraction") {
  bp::profile run;
  run.bricks = {brick("Lookup", "", 1, 5)};
  run.metrics = {{"hit", "%", 1, 98, 98, 98, 98}, {"wait", "ns", 1, 2e6, 2e6, 2e6, 2e6}};
  run.columns = {{"used", "%"}, {"energy", "J"}};
  run.bricks[0].columns = {{"used", 0.98}, {"energy", 2.5}};
  check_both_show(run, "hit 1 98.0% 0.0% 98.0% 98.0% 98.0% wait 1 2.00 ms 0 ns");
  check_both_show(run, "Brick used energy (J) Lookup 98.0% 2.50");
}

TEST_CASE("a number that is not finite is not known, and no 0") {
  bp::profile run;
  run.metrics = {{"loss", "", 1, 2, std::numeric_limits<double>::quiet_NaN(), 3, 4}};
  check_both_show(run, "Metric Samples Mean Stddev Max Last loss 1 2 0 3 4");
}

TEST_CASE("extremes that are bounds are titled so, in whichever row they are") {
  bp::profile run;
  run.bricks = {brick("Exact", "", 1, 9), brick("Subtracted", "", 1, 5)};
  run.bricks[1].exact_extremes = false;
  CHECK(shows(written(bp::format::text{.full = true}, run), "Min >= p50 p95 p99 Max <="));
  CHECK(shows(without_markup(written(bp::format::html{}, run)), "Min &gt;= p50 p95 p99 Max &lt;="));
}

TEST_CASE("an estimate is marked, and a note may stand in the head or with any section") {
  report::table rows{"Brick"};
  rows.add_row("Sampled").number("Self", 1.2e6, report::unit::nanoseconds).estimated();
  rows.number("Never", {}).estimated();
  rows.add_row("Timed").number("Self", 800, report::unit::nanoseconds).estimated(false).number("Never", {});
  report::document model;
  model.notes.add({}, "In the head.");
  report::section* bricks = model.add("bricks", "Bricks", std::move(rows));
  bricks->notes.add({}, "Above.");
  bricks->footnotes.add({}, "Below.");
  for (const std::string& output : {as_text(model), without_markup(as_page(model))}) {
    CHECK(shows(output, "In the head."));
    CHECK(shows(output, "Bricks Above. Brick Self Sampled ~1.20 ms Timed 800 ns Below."));
  }
  CHECK(shows(as_comparison(model, true),
              "In the head. Bricks Above. Self Brick ~1.20 ms Sampled 800 ns Timed Below."));
}

const std::string kernel = "void at::native::elementwise_kernel<128, 4, at::native::gpu_kernel_impl<";
const std::string mul = kernel + "at::native::MulFunctor<float> >(at::Iterator&)::{lambda(int)#1}>(int)";
const std::string add = kernel + "at::native::AddFunctor<float> >(at::Iterator&)::{lambda(int)#1}>(int)";

report::document with_kernels() {
  report::document model;
  model.summary = "2 bricks";
  model.was_judged = true;
  model.verdict = "Bound by memory";
  model.evidence = "It reads a lot.";
  model.phases = {{"decode is bound by memory", "Most is in " + mul + "."}};
  model.findings = {{add, "unstable", "note", "", "", "It varies.", "Tag it."}};
  report::table bricks{"Brick"};
  for (const std::string& name : {mul, add}) bricks.add_row(name).spelt("Calls", "5");
  model.add("bricks", "Bricks", std::move(bricks));
  model.footnotes.add("Overhead", "small");
  model.cautions.add("Lost", "1 event");
  return model;
}

TEST_CASE("the text has the verdicts and findings first, and a name in one form") {
  CHECK(as_text(with_kernels(), 60) == R"(brickprof: 2 bricks

== Verdict and findings
Bound by memory. It reads a lot.
- decode is bound by memory. Most is in
  elementwise_kernel<128, 4,..MulFunctor...
1. elementwise_kernel<128, 4,..AddFunctor..: unstable (note)
   It varies. Tag it.

== Bricks
Brick                                     Calls
elementwise_kernel<128, 4,..MulFunctor..      5
elementwise_kernel<128, 4,..AddFunctor..      5

Overhead: small
Lost: 1 event
)");
}

TEST_CASE("a comparison shortens names too, and a title is no markup") {
  report::table rows{"Brick"};
  for (const std::string& name : {mul, add}) rows.add_row(name).spelt("Calls", "5");
  report::document model;
  model.add("changes", "phase <b>", std::move(rows));
  for (const bool markdown : {false, true}) {
    const std::string output = as_comparison(model, markdown);
    INFO(output);
    CHECK((has(output, "MulFunctor") && has(output, "AddFunctor") && !has(output, "at::native")));
    CHECK(has(output, markdown ? "phase \\<b>" : "phase <b>"));
  }
}

}  // namespace renderers_test
