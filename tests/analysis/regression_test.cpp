#include <chrono>
#include <cmath>
#include <random>
#include <vector>

#include <brickprof/analysis/regression.hpp>
#include <brickprof/format/comparison.hpp>
#include <brickprof/format/string_output.hpp>
#include <brickprof/profile/combine.hpp>

#include "synthetic_runs.hpp"
#include "workload.hpp"

namespace analysis_tests::regression {

using namespace std::chrono_literals;
using enum bp::change_outcome;
using runs = std::vector<bp::profile>;

bp::profile& add(bp::profile& run, std::string_view name, double each_ns, std::uint64_t calls = 100) {
  bp::brick_stats& brick = run.bricks.emplace_back();
  brick.name = std::string{name};  // g++ 12 at -O3 sees an overlap in assigning a view.
  brick.count = calls;
  brick.self_ns = brick.total_ns = brick.sum_ns = static_cast<std::uint64_t>(each_ns) * calls;
  return run;
}

/// One run of the brick "A" for each time, in microseconds.
runs of_times(std::initializer_list<double> times) {
  runs all;
  for (const double time : times) add(all.emplace_back(), "A", time * 1000);
  return all;
}

bp::time_change change_of(const runs& before, const runs& after) {
  return bp::compare(before, after).bricks.at(0).judged();
}

bp::profile layer(std::uint64_t each_ns, int calls, int steps = 10) {
  workload run;
  run.call("Load", ms);
  for (int step = 0; step < steps; ++step) {
    run.call("Layer", 10 * us, {},
             [&] {
               for (int call = 0; call < calls; ++call) run.call("Gemm", each_ns);
             })
        .step();
  }
  return run.done();
}

std::string written(const bp::comparison& result, const bp::format::diff& format = {}) {
  std::string text;
  bp::string_output out{text};
  REQUIRE(format.write(result, out));
  return text;
}

TEST_CASE("a slower brick is named and its parent is not; one run a side cannot know the noise") {
  const bp::comparison result = bp::compare(layer(100 * us, 4), layer(130 * us, 4));
  CHECK(result.regressed());
  CHECK_FALSE(result.bricks[0].per_call.noise);
  CHECK(written(result) ==
        "Regression: 2 slower, 2 unchanged.\n"
        "1 run before, 1 after; the threshold is 10.0%.\n\n"
        "Note: " +
            result.notes.at(0) +
            "\n\n"
            "    Outcome   Before    After  Per call  Per step    Noise  Brick\n"
            "     slower   510 us   630 us    +23.5%    +23.5%  unknown  (step)\n"
            "     slower   100 us   130 us    +30.0%    +30.0%  unknown  Gemm\n"
            "  unchanged  10.0 us  10.0 us      0.0%      0.0%  unknown  Layer\n"
            "  unchanged  1.00 ms  1.00 ms      0.0%      0.0%  unknown  Load\n\n"
            "Before and after are the self time of one call.\n");
  CHECK(has(result.notes.at(0), "noise cannot be known"));
  CHECK_FALSE(bp::compare(layer(100 * us, 4), layer(130 * us, 4), {.threshold = 0.3}).regressed());
  CHECK(bp::compare(layer(130 * us, 4), layer(100 * us, 4)).count(faster) == 2);
}

TEST_CASE("more calls in a step are a regression; fewer and longer ones, or fewer steps, are not") {
  const bp::brick_change more = bp::compare(layer(100 * us, 4), layer(100 * us, 6)).bricks.at(0);
  CHECK(more.per_call.outcome == unchanged);
  CHECK(more.judged().outcome == slower);
  CHECK(more.judged().change == Approx(0.5));
  CHECK_FALSE(bp::compare(layer(100 * us, 4), layer(200 * us, 2)).regressed());

  const bp::comparison shorter = bp::compare(layer(100 * us, 4, 200), layer(100 * us, 4, 100));
  CHECK_FALSE(shorter.regressed());
  CHECK(has(shorter.notes.back(), "different numbers of steps"));
}

TEST_CASE("new and vanished bricks are listed, and tiny ones are not judged") {
  bp::profile before;
  bp::profile after;
  add(add(add(before, "A", 1e6), "Old", 2000), "Tiny", 10);
  add(add(add(after, "A", 1e6), "New", 3000), "Tiny", 50);
  const bp::comparison result = bp::compare(before, after);
  CHECK_FALSE(result.regressed());
  CHECK(result.count(negligible) == 1);
  CHECK(result.added.at(0).name == "New");
  CHECK(result.added.at(0).per_call_ns == 3000);
  CHECK(result.vanished.at(0).name == "Old");
  CHECK(has(written(result), "Vanished bricks\n\n  Share  Per call  Brick\n   0.2%   2.00 us  Old\n"));
}

TEST_CASE("device time and spans are compared too") {
  for (const bp::event_kind what : {bp::event_kind::kernel, bp::event_kind::span}) {
    const auto run = [&](std::uint64_t ns) {
      return workload{}.call("K", ms).add(what, "Work", 0, ns).done();
    };
    const bp::brick_change first = bp::compare(run(ms), run(2 * ms)).bricks.at(0);
    CHECK(first.name == "Work");
    CHECK(first.on_device == (what == bp::event_kind::kernel));
    CHECK(first.judged().outcome == slower);
  }
}

TEST_CASE("sides with nothing in common are not a pass") {
  runs stopped = of_times({100});
  stopped[0].clock_stopped = true;
  for (const runs& other : {runs{}, runs{bp::profile{}}, stopped, runs{decoder().done()}}) {
    const bp::comparison result = bp::compare(of_times({100}), other);
    CHECK_FALSE(result.comparable());
    CHECK(written(result).starts_with("Nothing to compare."));
  }
}

TEST_CASE("the spread between runs decides") {
  CHECK(change_of(of_times({100, 101, 99}), of_times({120, 121, 119, 120})).outcome == slower);
  CHECK(change_of(of_times({100, 150, 70}), of_times({120, 180, 84, 120})).outcome == inconclusive);
  CHECK(change_of(of_times({100, 100}), of_times({120, 120})).outcome == slower);
  CHECK(change_of(of_times({100, 100, 100}), of_times({105, 105, 105})).outcome == unchanged);
  CHECK(change_of(of_times({0, 0}), of_times({0, 0})).change == 0);

  // One run against several.
  CHECK(change_of(of_times({100, 101, 99, 100}), of_times({120})).outcome == slower);
  CHECK(change_of(of_times({100, 120, 85, 100}), of_times({120})).outcome == inconclusive);

  // A machine that drifts, and a run that was disturbed.
  CHECK(change_of(of_times({100, 200, 300, 50, 400}), of_times({120, 241, 359, 60, 481})).outcome == slower);
  CHECK(change_of(of_times({100, 101, 99, 100, 102}), of_times({101, 100, 900, 99, 101})).outcome ==
        unchanged);
  CHECK(change_of(of_times({100, 900, 99, 100, 102}), of_times({121, 120, 120, 119, 122})).outcome == slower);
}

TEST_CASE("a stall in some runs is noise, and in all of them a regression") {
  const auto stalled = [](std::size_t how_many) {
    runs all = of_times({100, 100, 100, 100, 100, 100});
    for (std::size_t at = 0; at < all.size(); ++at) {
      bp::brick_stats& brick = all[at].bricks[0];
      const std::uint64_t stall = at < how_many ? 10 * ms : 0;
      brick.max_ns = 100 * us + stall;
      brick.self_ns = brick.total_ns = brick.sum_ns += stall;
    }
    return all;
  };
  CHECK(change_of(stalled(0), stalled(5)).outcome == unchanged);
  CHECK(change_of(stalled(0), stalled(6)).outcome == slower);
  CHECK(change_of(stalled(5), stalled(6)).outcome == unchanged);
}

TEST_CASE("on a machine whose speed jumps, a brick is also judged against the others") {
  const auto side = [](std::initializer_list<double> speeds, double a_us, double others_us) {
    runs all;
    for (const double speed : speeds) {
      add(all.emplace_back(), "A", speed * a_us * 1000);
      for (const char* name : {"B", "C", "D"}) add(all.back(), name, speed * others_us * 1000);
    }
    return all;
  };
  const runs before = side({1, 1.3, 1, 1.3, 1, 1.3}, 100, 100);
  const bp::comparison result = bp::compare(before, side({1.3, 1, 1.3, 1, 1, 1.3}, 120, 100));
  CHECK(result.count(slower) == 1);
  CHECK(result.bricks[0].name == "A");
  CHECK_FALSE(bp::compare(before, side({1.3, 1, 1.3, 1, 1, 1.3}, 100, 70)).regressed());
  CHECK(bp::compare(before, side({1.3, 1, 1.3, 1.3, 1.4, 1.4}, 100, 100)).count(inconclusive) == 4);
}

TEST_CASE("the noise is Student's") {
  // The logarithms are 0.1 apart on each side: the standard error is 0.1 * sqrt(2/3), and t(0.95, 4)
  // is 2.1318.
  const runs side = of_times({1e5 * std::exp(-0.1), 1e5, 1e5 * std::exp(0.1)});
  CHECK(*change_of(side, side).noise == Approx(std::expm1(2.1318 * 0.1 * std::sqrt(2.0 / 3))).epsilon(1e-4));
}

TEST_CASE("many noisy bricks do not multiply false alarms") {
  std::mt19937 random{1};
  const auto noisy_runs = [&](std::size_t count) {
    runs all(count);
    for (bp::profile& run : all) {
      for (int brick = 0; brick < 50; ++brick) {
        add(run, std::to_string(brick),
            1000 + static_cast<double>(random() % 500 + random() % 500 + random() % 500));
      }
    }
    return all;
  };
  int alarms = 0;
  int alarms_from_one_run = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const runs before = noisy_runs(trial % 2 == 0 ? 6 : 4);
    const runs after = noisy_runs(6);
    alarms += bp::compare(before, after).regressed() ? 1 : 0;
    alarms_from_one_run += bp::compare(before[0], after[0]).regressed() ? 1 : 0;
  }
  CHECK(alarms <= 6);
  CHECK(alarms_from_one_run == 60);
}

TEST_CASE("bricks that were made faster do not make the others a regression") {
  for (const int gained : {3, 6, 8, 10}) {
    for (const double drift : {0.0, 0.2}) {
      CAPTURE(gained, drift);
      CHECK(synthetic::tally_of({.faster = gained, .noise = 0.2, .drift = drift}, 100).false_alarms <= 5);
    }
  }
  CHECK(synthetic::tally_of({.faster = 8, .noise = 0.2, .runs_after = 9}, 100).false_alarms <= 5);
  CHECK(synthetic::tally_of({.faster = 8, .noise = 0.2, .phases = true}, 100).false_alarms <= 5);
  CHECK(synthetic::tally_of({.faster = 8, .slowdown = 1.5, .noise = 0.05, .drift = 0.2}, 100).named >= 90);
}

/// A run of 256 decode steps of 20 ms after one prefill, all of it in "Gemm" but for 1 ms a step in "Norm".
bp::profile generation(double prefill_ms, const char* key = "phase", std::uint64_t decodes = 256) {
  bp::profile run;
  const auto add_value = [&](const char* value, std::uint64_t steps, double each_ms) {
    bp::profile part;
    add(add(part, "Gemm", (each_ms - 1) * 1e6, steps), "Norm", 1e6, steps);
    part.steps.count = steps;
    part.steps.total_ns = part.steps.sum_ns = part.self_ns();
    part.tag_groups.push_back({static_cast<const bp::brick_table&>(part), {{key, value}}});
    run = std::move(run) + part;
  };
  add_value("prefill", 1, prefill_ms);
  add_value("decode", decodes, 20);
  return run;
}

TEST_CASE("a slower prefill is a regression, though the whole run hides it") {
  const bp::comparison result = bp::compare(generation(200), generation(380));
  CHECK(result.regressed());
  CHECK(result.step->outcome == unchanged);
  CHECK(written(result).starts_with("Regression: 2 slower, 7 unchanged.\n"));
  CHECK(has(written(result),
            "    Outcome   Before    After  Per call  Per step    Noise  Tag: brick\n"
            "  unchanged  20.0 ms  20.0 ms      0.0%      0.0%  unknown  phase=decode: (step)\n"
            "     slower   200 ms   380 ms    +90.0%    +90.0%  unknown  phase=prefill: (step)\n"
            "     slower   199 ms   379 ms    +90.5%    +90.5%  unknown  phase=prefill: Gemm\n"
            "  And 3 more.\n"));
  CHECK(has(written(result, {.markdown = true, .top = 1}), "| unknown | `phase=prefill: (step)` |\n"));
  CHECK(has(written(result, {.top = 0}), "phase=decode: Norm\n"));
  CHECK_FALSE(bp::compare(generation(200), generation(380), {.by = ""}).regressed());
  CHECK_FALSE(bp::compare(generation(380), generation(200)).regressed());
  CHECK(bp::compare(runs{generation(200), generation(204)}, runs{generation(380), generation(372)})
            .regressed());
}

TEST_CASE("another tag can be compared, and a note says what could not") {
  const bp::profile before = generation(200, "stage");
  const bp::profile after = generation(380, "stage");
  CHECK(bp::compare(before, after).notes.size() == 1);
  CHECK(bp::compare(before, after, {.by = "stage"}).regressed());
  CHECK(has(bp::compare(before, after, {.by = "stgae"}).notes.back(), R"(No run has the tag "stgae")"));
  CHECK(
      has(bp::compare(before, generation(200)).notes.back(), R"(Only the runs after have the tag "phase")"));

  bp::profile renamed = generation(200);
  for (bp::tag_group& group : renamed.tag_groups) {
    if (group.steps.count == 1) group.tags["phase"] = "prompt";
  }
  const bp::comparison result = bp::compare(generation(200), renamed);
  CHECK(result.tag_groups.size() == 1);
  CHECK(has(result.notes.back(), R"(were not compared: "prefill", "prompt".)"));
}

TEST_CASE("a value that covers the whole run is not compared twice") {
  bp::profile run = layer(100 * us, 4);
  run.tag_groups.push_back({static_cast<const bp::brick_table&>(run), {{"phase", "decode"}}});
  CHECK(bp::compare(run, run).tag_groups.empty());
}

TEST_CASE("a value without steps of its own is no dearer in a shorter run") {
  const auto without_steps = [](bp::profile run) {
    for (bp::tag_group& group : run.tag_groups) {
      group.steps = {};
      for (bp::brick_stats& brick : group.bricks) brick.count *= 1000;
    }
    return run;
  };
  const bp::profile before = without_steps(generation(200));
  CHECK_FALSE(bp::compare(before, without_steps(generation(200, "phase", 200))).regressed());
  CHECK(bp::compare(before, without_steps(generation(380))).regressed());
}

TEST_CASE("a few preempted runs do not make a tiny brick matter") {
  const auto side = [](double tiny_ns, std::size_t preempted, std::uint64_t calls) {
    runs all(10);
    for (std::size_t at = 0; at < all.size(); ++at)
      add(add(all[at], "A", 1e6), "Tiny", at < preempted ? 1e7 : tiny_ns, calls);
    return all;
  };
  for (const std::uint64_t calls : {1U, 100U}) {
    for (const std::size_t preempted : {1U, 2U, 4U}) {
      CHECK(bp::compare(side(100, 0, calls), side(150, preempted, calls)).count(negligible) == 1);
      CHECK(bp::compare(side(100, preempted, calls), side(150, 0, calls)).count(negligible) == 1);
    }
    CHECK(bp::compare(side(100, 0, calls), side(150, 10, calls)).regressed());
  }
}

TEST_CASE("a brick whose noise exceeds the threshold is not shown as unchanged") {
  const runs wild = of_times({100, 150, 70});
  CHECK(change_of(wild, wild).outcome == unchanged);
  CHECK(change_of(wild, wild).is_noisy);
  const std::string text = written(bp::compare(wild, wild));
  CHECK(text.starts_with("No regression: 1 noisy.\n"));
  CHECK(has(text, "\n    noisy  "));
  CHECK_FALSE(has(text, "unchanged"));
  const runs calm = of_times({100, 101, 99});
  CHECK_FALSE(has(written(bp::compare(calm, calm)), "noisy"));
}

TEST_CASE("a brick or the step against a known duration") {
  const bp::profile run = layer(100 * us, 4);
  CHECK(bp::compare(410us, run, "Layer")->outcome == unchanged);
  CHECK(bp::compare(80us, run, "Gemm")->outcome == slower);
  CHECK(bp::compare(80us, run, "Gemm")->change == Approx(0.25));
  CHECK_FALSE(bp::compare(80us, run, "Gemm")->noise);
  CHECK(bp::compare(1ms, run, bp::step_name)->outcome == faster);
  CHECK_FALSE(bp::compare(1ms, run, "Absent"));
  CHECK_FALSE(bp::compare(0ms, run, "Gemm"));
  for (const double endless : {HUGE_VAL, std::nan("")})
    CHECK_FALSE(bp::compare(std::chrono::duration<double, std::nano>{endless}, run, "Gemm"));
  CHECK(bp::compare(100us, of_times({120, 121, 119}), "A")->outcome == slower);
  CHECK(bp::compare(100us, of_times({120, 200, 72}), "A")->outcome == inconclusive);
}

TEST_CASE("in Markdown a name stays in its cell, and slower bricks are never cut") {
  bp::profile before;
  bp::profile after;
  add(add(add(add(before, "a|b`c\n<i>", 2000), "B", 1000), "C", 1000), "D", 1000);
  add(add(add(add(after, "a|b`c\n<i>", 4000), "B", 1500), "C", 1000), "D", 1000);
  const std::string text = written(bp::compare(before, after), {.markdown = true, .top = 1});
  CHECK(text.starts_with("**Regression**: 2 slower, 2 unchanged.\n"));
  CHECK(has(text,
            "| Outcome |  Before |   After | Per call | Per step |   Noise | Brick |\n"
            "| ------: | ------: | ------: | -------: | -------: | ------: | :---- |\n"
            "|  slower | 2.00 us | 4.00 us |  +100.0% |        - | unknown | `` a\\|b`c\\x0a<i> `` |\n"
            "|  slower | 1.00 us | 1.50 us |   +50.0% |        - | unknown | `B` |\n\n"
            "And 2 more.\n"));
}

}  // namespace analysis_tests::regression
