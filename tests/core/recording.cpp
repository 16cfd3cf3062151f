#include <limits>
#include <stdexcept>

#include "common.hpp"

namespace core_test::recording {

TEST_CASE("nested scopes give total and self time, a tree and a timeline") {
  full prof;
  pass(prof, 5000);
  {
    BRICKPROF_SCOPE(prof, a);
    run(prof, b, 30);
    pass(prof, 10);
    BRICKPROF_SCOPE(prof, b);
    run(prof, c, 50);
  }
  const bp::profile result = bp::snapshot(prof);
  CHECK(stats(result, "A").total_ns == 90);
  CHECK(stats(result, "A").self_ns == 10);
  CHECK(stats(result, "B").min_ns == 30);
  CHECK(stats(result, "B").max_ns == 50);
  CHECK(stats(result, "B").stddev_ns() == 10);
  CHECK(stats(result, "B").first_ns == 30U);
  CHECK(result.self_ns() == 90);
  CHECK(result.elapsed_ns() == 90);
  CHECK(result.bricks.front().name == "C");
  CHECK(tree(result) == lines{"0 A 1 90 10", "1 B 2 80 30", "2 C 1 50 50"});
  CHECK(bp::call_depth(result) == 3);
  CHECK(events(result) == lines{"A 0+90", "B 0+30", "B 40+50", "C 40+50"});
  CHECK(bp::by_category(result).at(0).name == "second");
  CHECK(bp::by_category(result).at(1).self_ns == 40);
  CHECK(result.losses.empty());
}

TEST_CASE("next ends one brick where the other starts") {
  full prof;
  {
    BRICKPROF_SCOPE_AS(op, prof, a, {.elements = 7});
    pass(prof, 10);
    BRICKPROF_NEXT(op, "B");
    pass(prof, 20);
    op.next(c, {.flops = 8});
    pass(prof, 40);
  }
  const bp::profile result = bp::snapshot(prof);
  CHECK(events(result) == lines{"A 0+10", "B 10+20", "C 30+40"});
  CHECK(stats(result, "A").elements == 7);
  CHECK(stats(result, "B").elements == 0);
  CHECK(stats(result, "C").flops == 8);
}

// With the sanitizer's padding, 10,000 frames do not fit on the stack.
[[gnu::no_sanitize_address]] void descend(full& prof, int levels) {
  BRICKPROF_SCOPE(prof, levels % 2 == 0 ? a : b);
  pass(prof, 1);
  if (levels > 1) descend(prof, levels - 1);
}

TEST_CASE("recursion 10,000 deep is counted once in a total") {
  full prof;
  descend(prof, 10'000);
  run(prof, a, 5);
  const bp::profile result = bp::snapshot(prof);
  CHECK(stats(result, "A").count == 5001);
  CHECK(stats(result, "A").total_ns == 10'005);
  CHECK(stats(result, "B").total_ns == 9999);
  CHECK(stats(result, "B").self_ns == 5000);
  CHECK(stats(result, "B").mean_ns() == 5000);
  CHECK(bp::call_depth(result) == 2048);
  CHECK(lost(result, "call_tree") == 10'000 - 2048);
  CHECK(result.call_tree.front().count == 2);
}

TEST_CASE("work of any type gives rates") {
  full prof;
  {
    BRICKPROF_SCOPE(prof, a,
                    {.elements = std::int8_t{100}, .bytes_in = 3000UL, .bytes_out = 1000LL, .flops = 8e3});
    pass(prof, 2000);
  }
  BRICKPROF_RECORD(prof, b, 1us, {.elements = -5});
  const bp::profile result = bp::snapshot(prof);
  CHECK(stats(result, "A").elements_per_second() == 5e7);
  CHECK(stats(result, "A").gigabytes_per_second() == 2.0);
  CHECK(stats(result, "A").gigaflops_per_second() == 4.0);
  CHECK(stats(result, "A").compression_ratio() == 3.0);
  CHECK_FALSE(stats(result, "B").elements_per_second());
  CHECK_FALSE(stats(result, "B").compression_ratio());
}

TEST_CASE("sums of work stop at the top rather than wrap") {
  full prof;
  for (int call = 0; call < 3; ++call)
    prof.record(a, 1ns, {.bytes_in = UINT64_MAX / 2, .flops = UINT64_MAX / 2});
  CHECK(stats(bp::snapshot(prof), "A").bytes_in == UINT64_MAX);
  CHECK(stats(bp::snapshot(prof), "A").flops == Approx(1.5 * 0x1p64));
}

TEST_CASE("a measured duration is taken from no scope") {
  full prof;
  {
    BRICKPROF_SCOPE(prof, a);
    pass(prof, 100);
    BRICKPROF_RECORD(prof, "Zstd", 0.5us);
    prof.record("Negative", -1s);
  }
  const bp::profile result = bp::snapshot(prof);
  CHECK(stats(result, "A").self_ns == 100);
  CHECK(stats(result, "Zstd").self_ns == 500);
  CHECK(events(result) == lines{"Zstd 0+500", "A 400+100", "Negative 500+0"});
}

TEST_CASE("a timer takes its work at the stop, returns its time, and may be moved") {
  full prof;
  full::scope_type timer;
  enum { raw = 4000 };
  timer = prof.scope(a, {.elements = 1, .bytes_in = raw});
  pass(prof, 40);
  full::scope_type moved = std::move(timer);
  CHECK(moved.stop({.elements = 9}) == 40ns);
  CHECK(moved.stop() == 0ns);
  CHECK(stats(bp::snapshot(prof), "A").count == 1);
  CHECK(stats(bp::snapshot(prof), "A").elements == 9);
  CHECK(stats(bp::snapshot(prof), "A").bytes_in == 4000);
}

TEST_CASE("timers stopped out of order keep their totals, and the tree recovers") {
  full prof;
  auto first = prof.scope(a);
  pass(prof, 5);
  auto second = prof.scope(b);
  pass(prof, 5);
  CHECK(first.stop() == 10ns);
  pass(prof, 20);
  CHECK(second.stop() == 25ns);
  run(prof, c, 1);
  const bp::profile result = bp::snapshot(prof);
  CHECK(stats(result, "A").total_ns == 10);
  CHECK(stats(result, "B").total_ns == 25);
  CHECK(stats(result, "A").self_ns == 5);
  CHECK(result.self_ns() == 31);
  CHECK(tree(result).back() == "0 C 1 1 1");
}

TEST_CASE("a closure's value, reference or exception passes through its scope") {
  full prof;
  int target = 0;
  CHECK(*prof.time(a, [] { return std::make_unique<int>(4); }) == 4);
  CHECK(&prof.time(a, {.elements = 2}, [&]() -> int& { return target; }) == &target);
  const auto fail = [&] {
    BRICKPROF_TAG(prof, "layer", 1);
    BRICKPROF_SCOPE(prof, c);
    pass(prof, 7);
    throw std::runtime_error{"in a brick"};
  };
  CHECK_THROWS_AS(prof.time(b, fail), std::runtime_error);
  run(prof, c, 1);
  const bp::profile result = bp::snapshot(prof);
  CHECK(tree(result) == lines{"0 B 1 7 0", "1 C 1 7 7", "0 C 1 1 1", "0 A 2 0 0"});
  CHECK(stats(bp::by_tag(result, "layer").at(0), "C").count == 1);
}

TEST_CASE("switched off, macros evaluate nothing; open scopes still end") {
  full prof;
  int evaluated = 0;
  const auto name = [&] { return std::to_string(++evaluated); };
  {
    BRICKPROF_SCOPE_AS(before, prof, a);
    prof.disable();
    BRICKPROF_SCOPE(prof, name(), {.elements = ++evaluated});
    BRICKPROF_SCOPE_AS(during, prof, name());
    BRICKPROF_ANNOTATE(during, bp::arg("n", ++evaluated));
    BRICKPROF_TAG(prof, "layer", ++evaluated);
    BRICKPROF_RECORD(prof, name(), 1us * ++evaluated);
    BRICKPROF_STEP(prof, ++evaluated);
    pass(prof, 10);
    BRICKPROF_NEXT(before, name());
    prof.enable();
    BRICKPROF_NEXT(during, b);
    pass(prof, 3);
  }
  CHECK(evaluated == 0);
  CHECK(events(bp::snapshot(prof)) == lines{"A 0+10", "B 10+3"});
  BRICKPROF_SCOPE(prof, name(), {.elements = ++evaluated});
  CHECK(evaluated == 2);
}

TEST_CASE("a scope open across a reset is not counted; its tags and its children are") {
  full prof;
  {
    BRICKPROF_TAG(prof, "phase", std::string{"decode"});
    BRICKPROF_SCOPE_AS(op, prof, a);
    run(prof, "Warm-up", 100);
    prof.reset();
    CHECK(bp::snapshot(prof).bricks.empty());
    run(prof, a, 7);
    BRICKPROF_NEXT(op, b);
    pass(prof, 2);
  }
  const bp::profile result = bp::snapshot(prof);
  CHECK(tree(result) == lines{"0 A 1 7 7", "0 B 1 2 2"});
  CHECK(stats(result, "A").total_ns == 7);
  CHECK(result.elapsed_ns() == 9);
  CHECK(bp::by_tag(result, "phase").at(0).tags.at("phase") == "decode");
}

TEST_CASE("steps give latency and items per second, and leave out pauses") {
  full prof;
  for (int step = 0; step < 4; ++step) {
    run(prof, a, 1'000'000);
    BRICKPROF_STEP(prof, 8);
    if (step == 1) {
      prof.disable();
      pass(prof, 5'000'000'000);
      prof.enable();
    } else if (step == 2) {
      pass(prof, 5'000'000'000);
      BRICKPROF_BEGIN_STEP(prof);
    }
  }
  const bp::profile result = bp::snapshot(prof);
  CHECK(result.steps.count == 4);
  CHECK(result.steps.max_ns == 1'000'000);
  CHECK(result.steps.quantile_ns(0.5) == 1e6);
  CHECK(bp::items_per_second(result) == 8000.0);
  CHECK(result.bricks.size() == 1);
}

TEST_CASE("a step with no known start is counted as lost, not as instant") {
  full prof;
  prof.step();
  pass(prof, 10);
  prof.step();
  CHECK(bp::snapshot(prof).steps.min_ns == 10);
  CHECK(lost(bp::snapshot(prof), "begin_step") == 1);
}

TEST_CASE("tags split bricks and steps, and an inner tag hides an outer") {
  full prof;
  for (const char* phase : {"prefill", "decode"}) {
    BRICKPROF_TAG(prof, "phase", phase);
    BRICKPROF_TAG(prof, "layer", -1);
    for (const std::size_t layer : {10U, 2U}) {
      BRICKPROF_TAG(prof, "layer", layer);
      run(prof, a, layer);
    }
    BRICKPROF_STEP(prof, phase[0] == 'p' ? 64 : 1);
  }
  run(prof, a, 1000);
  const bp::profile result = bp::snapshot(prof);
  const auto phases = bp::by_tag(result, "phase");
  REQUIRE(phases.size() == 2);
  CHECK(phases[1].tags.at("phase") == "prefill");
  CHECK(phases[1].steps.elements == 64);
  CHECK(stats(phases[0], "A").total_ns == 12);
  const auto layers = bp::by_tag(result, "layer");
  REQUIRE(layers.size() == 3);
  CHECK(layers[0].bricks.empty());
  CHECK(stats(layers[1], "A").total_ns == 4);
  CHECK(stats(layers[2], "A").total_ns == 20);
}

TEST_CASE("a brick has the tags under which it began, though next carries it past their block") {
  full prof;
  {
    BRICKPROF_SCOPE_AS(op, prof, a);
    pass(prof, 1);
    for (std::uint64_t layer = 0; layer < 100; ++layer) {
      BRICKPROF_TAG(prof, "layer", layer);
      BRICKPROF_NEXT(op, b);
      pass(prof, 10 + layer);
    }
    BRICKPROF_NEXT(op, c);
  }
  const bp::profile result = bp::snapshot(prof);
  const auto layers = bp::by_tag(result, "layer");
  REQUIRE(layers.size() == 100);
  for (std::uint64_t layer = 0; layer < 100; ++layer) {
    CHECK(layers[layer].bricks.size() == 1);
    CHECK(stats(layers[layer], "B").total_ns == 10 + layer);
  }
  CHECK(result.timeline.arguments_of(result.timeline.events.at(100)).front().bits == 99);
  CHECK(result.losses.empty());
}

TEST_CASE("tags may be moved and end in any order; too many at once are counted") {
  full prof;
  {
    full::tag_type layer;
    for (int index = 0; index < 200; ++index) layer = prof.tag("layer", index);
    BRICKPROF_TAG(prof, "phase", std::numeric_limits<double>::quiet_NaN());
    run(prof, a, 1);
    layer = {};
    run(prof, b, 1);
  }
  const bp::profile result = bp::snapshot(prof);
  REQUIRE(result.tag_groups.size() == 2);
  CHECK(result.tag_groups[0].tags == bp::name_map<std::string>{{"layer", "199"}, {"phase", "not finite"}});
  CHECK(result.tag_groups[1].tags.size() == 1);
  CHECK(result.losses.empty());

  std::vector<full::tag_type> nest(70);
  for (full::tag_type& each : nest) each = prof.tag("layer", 1);
  CHECK(lost(bp::snapshot(prof), "fewer") == 70 - 64);
}

TEST_CASE("a bottleneck label outlives a reset on a listed brick, and is not inherited by a new name") {
  full prof;
  BRICKPROF_BOTTLENECK(prof, a, bp::bottleneck::memory);
  prof.set_bottleneck("Old", bp::bottleneck::compute);
  run(prof, "Old", 1);
  CHECK(stats(bp::snapshot(prof), "Old").bound_by == bp::bottleneck::compute);
  prof.reset();
  run(prof, a, 1);
  run(prof, "New", 1);
  CHECK(stats(bp::snapshot(prof), "A").bound_by == bp::bottleneck::memory);
  CHECK(stats(bp::snapshot(prof), "New").bound_by == bp::bottleneck::unknown);
}

TEST_CASE("a clock that steps back gives a zero, which is counted") {
  full prof;
  pass(prof, 1000);
  {
    BRICKPROF_SCOPE(prof, a);
    run(prof, b, 50);
    prof.get<bp::clock::manual>().set(10);
  }
  prof.step();
  const bp::profile result = bp::snapshot(prof);
  CHECK(stats(result, "A").max_ns == 0);
  CHECK(stats(result, "B").total_ns == 50);
  CHECK(result.steps.total_ns == 0);
  CHECK(lost(result, "stepped back") == 1);
  CHECK(result.end_ns <= 50);
}

TEST_CASE("a clock that never advanced is reported") {
  full prof;
  run(prof, a, 0);
  CHECK(bp::snapshot(prof).clock_stopped);
  run(prof, b, 1);
  CHECK_FALSE(bp::snapshot(prof).clock_stopped);
}

}  // namespace core_test::recording
