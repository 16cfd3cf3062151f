#include <cstdio>
#include <limits>

#include <brickprof/format/html.hpp>
#include <brickprof/format/string_output.hpp>

#include "analysis/workload.hpp"

namespace analysis_tests::html {

constexpr const char* markup = R"(</script><img src=x onerror="window.injected=1">)";

std::string page_of(const bp::profile& run, const bp::format::html& format = {}) {
  std::string text;
  bp::string_output out{text};
  REQUIRE(bp::write_document(format, run, out));
  return text;
}

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// Has every section, and markup wherever a user can put text. html_in_browser.cjs knows its numbers.
bp::profile awkward_run() {
  workload steps = decoder([](workload& w, int step) {
    w.call("Layer", 50 * us, "model", [&] {
      w.call("<script>", step % 20 == 10 ? 2 * ms : 400 * us, markup);
      w.call(markup, 900).call(markup, 900).call("bad\xff\n", 20 * us);
    });
  });
  bp::profile run = steps.on_thread(1).call("Rows", ms).done();
  run.name = run.clock = run.threads[1].name = markup;
  run.warnings = {markup};
  run.losses = {{"events overwritten", markup, 12}};
  run.unavailable = {{"cycles", markup}};
  run.columns = {
      {markup, markup}, {"never_measured"}, {"hit_rate", "%", bp::aggregate::ratio, "hits", "tries"}};
  run.metrics = {{markup, markup, 1, 2, 2, 2, 2}};
  run.memory.emplace().snapshots = {{markup, 10, 20}};
  run.tag_groups.emplace_back().tags = {{markup, markup}};
  run.shapes.emplace_back().shape = markup;
  row(run, "Ffn").columns = {{markup, 3}, {"hits", 3}, {"tries", 4}};
  row(run, "Norm").columns = {{markup, 1}};
  row(run, "Ffn").slowest_stack = {markup};
  for (const char* name : {"<script>", "Ffn", "Head"}) {
    row(run, name).flops = 4e8;
    row(run, name).bytes_in = name[0] == 'F' ? 300'000'000 : 20'000'000;
  }
  return run;
}

const bp::format::html with_peaks{.analysis = {.peaks = {100, 40}}};

TEST_CASE("the page has its sections in order, and no name becomes markup") {
  const std::string page = page_of(awkward_run(), with_peaks);
  std::size_t previous = 0;
  for (const std::string id :
       {"verdict", "cautions",  "findings",   "step-times", "bricks", "flame",  "histograms",
        "steps",   "roofline",  "categories", "call-times", "rates",  "tags",   "workers",
        "threads", "call-tree", "metrics",    "columns",    "shapes", "stacks", "memory"}) {
    previous = page.find("<section id=\"" + id + '"', previous);
    INFO(id);
    REQUIRE(previous != std::string::npos);
  }
  CHECK(occurrences(page, "<script>") == 1);
  CHECK(occurrences(page, "</script>") == 1);
  CHECK_FALSE(has(page, "<img"));
  CHECK_FALSE(has(page, "\xff"));
  CHECK_FALSE(has(page, "://"));
  CHECK(has(page, "12 events overwritten"));
  CHECK(has(page, "<td data-value=\"0.75\">75.0%</td>"));
  CHECK_FALSE(has(page, "never_measured"));
}

TEST_CASE("the page says what was not recorded") {
  bp::profile run = decoder().done();
  run.timeline = {};
  run.call_tree.clear();
  for (bp::brick_stats& brick : run.bricks) brick.durations = run.steps.durations = {};
  const std::string page = page_of(run, {.top = 3});
  for (const char* hint : {"storage::call_tree", "storage::histogram", "storage::ring", "the first 3 of 4"}) {
    CHECK(has(page, hint));
  }
  CHECK_FALSE(has(page, "p99"));
  CHECK(has(page_of({}), "No verdict"));
}

TEST_CASE("extreme numbers stay numbers") {
  bp::profile run = workload{}.call("Zero", 0).step().call("Long", UINT64_MAX / 2).step().done();
  row(run, "Long").bytes_in = 1;
  for (const double flops : {1e-300, 1e300, std::numeric_limits<double>::infinity()}) {
    row(run, "Long").flops = flops;
    const std::string page = page_of(run, with_peaks);
    for (const char* spelling : {"nan", "inf", "e+308"})
      CHECK(page.find(spelling, page.find("<body>")) > page.find("<script>"));
  }
}

TEST_CASE("a long run with a deep tree gives a small page that keeps its slowest step") {
  workload steps;
  for (int step = 0; step < 5000; ++step) steps.call("A", step == 3333 ? 77 * ms : ms).step();
  for (std::uint64_t depth = 0; depth < 2000; ++depth) {
    steps.on_thread(1).add(bp::event_kind::scope, "Deep", depth, 1000 * ms - 2 * depth);
  }
  const std::string page = page_of(steps.done());
  CHECK(page.size() < 150'000);
  CHECK(has(page, "77.0 ms at 3.33 s"));
  CHECK(has(page, "too deep to draw: 1,900."));
}

TEST_CASE("a failed write is returned") {
  struct full_disk {
    static bool write(std::string_view) { return false; }
  } out;
  CHECK(bp::format::html{}.write(decoder().done(), out).code() == bp::errc::write_failed);
}

TEST_CASE("write the page that the browser opens", "[.page]") {
  std::FILE* file = std::fopen("report.html", "wb");
  REQUIRE(file != nullptr);
  CHECK(std::fputs(page_of(awkward_run(), with_peaks).c_str(), file) >= 0);
  CHECK(std::fclose(file) == 0);
}

}  // namespace analysis_tests::html
