// One run, recorded by a real profiler, judged from its trace and from its statistics.

#include <string>
#include <string_view>
#include <vector>

#include <brickprof/report.hpp>

#include "read/inputs.hpp"

namespace both_files {

using namespace inputs;

using Profiler = bp::profiler<bp::bricks<>, bp::clock::manual, bp::storage::histogram,
                              bp::storage::by_tag<"phase">, bp::storage::buffer<4096>>;

/// Every 20th step is a prefill. Gemm declares its work, and Copy has a label and a slow first call.
void serve(Profiler& prof) {
  for (std::uint64_t step = 0; step < 200; ++step) {
    const std::uint64_t tokens = step % 20 == 10 ? 40 : 1;
    BRICKPROF_TAG(prof, "phase", tokens > 1 ? "prefill" : "decode");
    {
      BRICKPROF_SCOPE(prof, "Gemm", {.bytes_in = 300'000, .flops = 1'000'000 * tokens});
      prof.get<bp::clock::manual>().advance(tokens > 1 ? 1'000'000 : 100'000);
    }
    {
      BRICKPROF_SCOPE(prof, "Copy");
      prof.get<bp::clock::manual>().advance(step == 0 ? 2'000'000 : 20'000);
    }
    BRICKPROF_STEP(prof, tokens);
  }
  prof.set_bottleneck("Copy", bp::bottleneck::memory);
}

std::vector<std::string> answers_of(const bp::profile& run) {
  const bp::analysis answer = bp::analyze(run, {.peaks = {100, 10}});
  std::vector<std::string> all{answer.verdict.evidence};
  for (const bp::phase_analysis& phase : answer.phases)
    all.push_back(phase.name + ": " + phase.verdict.evidence);
  for (const bp::finding& found : answer.findings)
    all.push_back(std::string{to_string(found.kind)} + " " + found.brick + ": " + found.evidence);
  for (const bp::slow_step& step : answer.slowest_steps)
    all.push_back(std::to_string(step.number) + " " + step.bricks.at(0).brick);
  return all;
}

TEST_CASE("a run's whole trace and its statistics give the same verdicts and findings") {
  Profiler prof;
  serve(prof);
  std::string trace;
  bp::string_output out{trace};
  REQUIRE(static_cast<bool>(bp::format::chrome{}.write(bp::live_source{prof}, out)));
  const std::vector<std::string> answers = answers_of(read(trace));
  CHECK(answers == answers_of(read(json_of(bp::snapshot(prof)))));
  REQUIRE(answers.size() == 7);
  CHECK(answers[0] ==
        "Of 35.0 ms in bricks, 25.0 ms (71.4%) is bound by memory, 10.0 ms (28.6%) is bound by compute.");
  CHECK(answers[4].starts_with("below_roofline Gemm: In decode"));
  CHECK(answers[5].starts_with("slow_first_call Copy"));
  CHECK(answers[6] == "1 Copy");
}

}  // namespace both_files
