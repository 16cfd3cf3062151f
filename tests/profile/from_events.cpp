#include <cstdint>
#include <random>
#include <set>
#include <vector>

#include <brickprof/profile/from_events.hpp>

#include "read/inputs.hpp"

namespace from_events {

using namespace inputs;
using enum bp::event_kind;

TEST_CASE("children listed before their parents are still inside them") {
  const bp::profile result =
      derived({slice("c", 10, 5), slice("b", 10, 20), slice("b", 30, 30), slice("a", 10, 100)});
  CHECK(paths_of(result) == "a a/b a/b/c");
  CHECK(brick(result, "a").self_ns == 50);
  CHECK(brick(result, "b").self_ns == 45);
  CHECK(brick(result, "b").min_ns == 20);
  CHECK(brick(result, "b").max_ns == 30);
  CHECK(result.call_tree[1].count == 2);
  CHECK(result.call_tree[1].total_ns == 50);
  CHECK(result.begin_ns == 10);
  CHECK(result.end_ns == 110);
}

TEST_CASE("recursion is counted once in a total, on each thread") {
  const bp::profile result =
      derived({slice("f", 0, 100), slice("g", 10, 80), slice("f", 20, 30), slice("f", 0, 40, scope, 2)});
  CHECK(brick(result, "f").count == 3);
  CHECK(brick(result, "f").total_ns == 140);
  CHECK(brick(result, "f").sum_ns == 170);
  CHECK(brick(result, "f").self_ns == 90);
  REQUIRE(result.threads.size() == 2);
  CHECK(brick(result.threads[1], "f").total_ns == 40);
}

TEST_CASE("a partial overlap goes to the later slice, and a small overrun is still a child") {
  const bp::profile result =
      derived({slice("a", 0, 100), slice("b", 90, 50), slice("p", 200, 30), slice("c", 211, 20)});
  CHECK(brick(result, "a").self_ns == 90);
  CHECK(brick(result, "a").total_ns == 100);
  CHECK(brick(result, "b").self_ns == 50);
  CHECK(paths_of(result) == "a b p p/c");
}

TEST_CASE("zero-length slices are counted, and hold nothing") {
  const bp::profile result =
      derived({slice("z", 0, 0), slice("a", 0, 10), slice("z", 0, 0), slice("y", 10, 0)});
  CHECK(brick(result, "z").count == 2);
  CHECK(brick(result, "a").self_ns == 10);
  CHECK(paths_of(result) == "a a/z y");
}

TEST_CASE("self and total times match a count made nanosecond by nanosecond") {
  std::mt19937 random{7};
  const std::vector<std::string_view> names{"a", "b", "c"};
  for (int round = 0; round < 200; ++round) {
    std::vector<bp::event_view> events;
    events.reserve(12);
    for (int at = 0; at < 12; ++at)
      events.push_back(slice(names[random() % 3], random() % 40, random() % 20));
    const bp::profile result = derived(events);
    bp::name_map<std::uint64_t> self;
    bp::name_map<std::uint64_t> total;
    for (std::uint64_t now = 0; now < 60; ++now) {
      std::vector<std::string> open;
      for (const bp::event& each : result.timeline.events) {
        if (each.start <= now && now < each.end()) open.push_back(result.timeline.label_of(each).name);
      }
      if (!open.empty()) ++self[open.back()];
      for (const std::string& name : std::set(open.begin(), open.end())) ++total[name];
    }
    std::uint64_t in_roots = 0;
    for (const bp::call_node& node : result.call_tree) in_roots += node.depth == 0 ? node.total_ns : 0;
    REQUIRE(in_roots == result.self_ns());
    for (const bp::brick_stats& each : result.bricks) {
      REQUIRE(each.self_ns == self[each.name]);
      REQUIRE(each.total_ns == total[each.name]);
    }
  }
}

TEST_CASE("steps, spans, counters and device work each go to their own place") {
  std::vector events{slice(bp::step_name, 0, 100, step), slice("a", 0, 50),
                     slice("request", 0, 90, span),      slice("a", 20, 70, kernel),
                     slice("copy", 0, 10, transfer),     slice("depth", 1, 0, counter),
                     slice("depth", 2, 0, counter),      slice("sum", 0, 99, span),
                     slice("mark", 5, 0, instant)};
  events[0].amount = 4;
  events[4].amount = 640;
  events[5].value = 3;
  events[6].value = 1;
  events[7].category = bp::annotation_category;
  bp::profile result = derived(events);
  CHECK(result.bricks.size() == 3);
  CHECK(result.steps.total_ns == 100);
  CHECK(result.steps.elements == 4);
  CHECK(brick(result, "a").self_ns == 50);
  CHECK(brick(result, "a").device.total_ns == 70);
  CHECK(brick(result, "request").total_ns == 90);
  CHECK(brick(result, "copy").device.bytes_in == 640);
  REQUIRE(result.metrics.size() == 1);
  CHECK(result.metrics[0].mean() == 2);
  CHECK(result.metrics[0].last == 1);

  result.threads[0].name = "main";
  const std::string once = json_of(result);
  bp::derive_from_events(result);
  CHECK(json_of(result) == once);
}

}  // namespace from_events
