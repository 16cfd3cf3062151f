#include "workload.hpp"

namespace analysis_tests::steps {

/// Prefills of 10 to 19 ms, and after each ten tokens. Step 27 compacts a cache, inside its attention.
bp::profile served() {
  workload run;
  for (std::uint64_t request = 0; request < 10; ++request) {
    run.in_phase("prefill")
        .call("Attention", 5 * ms)
        .call("Ffn", (5 + request) * ms)
        .step()
        .in_phase("decode");
    for (int token = 0; token < 10; ++token) {
      run.call("Attention", 400 * us, {}, [&] {
        if (request == 2 && token == 3) run.call("Compact", 4500 * us);
      });
      run.call("Ffn", 600 * us).step();
    }
  }
  return run.done();
}

TEST_CASE("the slowest steps are held against their own phase, and name the bricks that differ") {
  const std::vector<bp::slow_step> slowest = bp::analyze(served(), {.slowest_steps = 2}).slowest_steps;
  REQUIRE(slowest.size() == 2);
  CHECK(slowest[0].number == 100);
  CHECK(slowest[0].tags.at("phase") == "prefill");
  CHECK(slowest[0].typical_ns == 14 * ms);
  CHECK(slowest[0].bricks.at(0).brick == "Ffn");
  CHECK(slowest[1].number == 27);
  CHECK(slowest[1].items == 1);
  CHECK(slowest[1].duration_ns == 5500 * us);
  REQUIRE(slowest[1].bricks.size() == 1);
  CHECK(slowest[1].bricks[0].brick == "Compact");
  CHECK(slowest[1].bricks[0].excess_ns == 4500 * us);
}

TEST_CASE("a step keeps its number when earlier or later events were lost") {
  for (const bool loses_first : {true, false}) {
    bp::profile run = served();
    std::erase_if(run.timeline.events, [&](const bp::event& each) {
      return loses_first ? each.start < 20 * ms : each.start > 70 * ms;
    });
    const std::vector<bp::slow_step> slowest = bp::analyze(run).slowest_steps;
    CHECK(ranges::find(slowest, 27U, &bp::slow_step::number) != slowest.end());
  }
}

TEST_CASE("equal steps, and steps that were not kept, give no list") {
  CHECK(bp::analyze(decoder().done()).slowest_steps.empty());
  bp::profile run = served();
  run.timeline = {};
  CHECK(bp::analyze(run).slowest_steps.empty());
}

}  // namespace analysis_tests::steps
