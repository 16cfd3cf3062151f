// Timers that overlap without nesting.

#include <random>

#include <brickprof/profile/from_events.hpp>

#include "common.hpp"

namespace core_test::overlaps {

TEST_CASE("overlapping timers of one brick total their union") {
  full prof;
  auto first = prof.scope(a);
  pass(prof, 5);
  auto second = prof.scope(a);
  pass(prof, 5);
  first.close();
  pass(prof, 5);
  second.close();
  const bp::brick_stats seen = stats(bp::snapshot(prof), "A");
  CHECK(seen.total_ns == 15);
  CHECK(seen.self_ns == 15);
  CHECK(seen.sum_ns == 20);
}

TEST_CASE("random overlaps give the statistics of their own trace") {
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random{seed};
    full prof;
    std::vector<full::scope_type> open;
    std::uint64_t busy = 0;
    for (int move = 0; move < 150 || !open.empty(); ++move) {
      const list::id brick = list::id_at(random() % 3);
      const std::uint64_t choice = random() % 8;
      const auto any = open.begin() + static_cast<std::ptrdiff_t>(open.empty() ? 0 : random() % open.size());
      if (move < 150 && (choice < 4 || open.empty())) {
        open.push_back(choice % 2 == 0 ? prof.scope(brick) : prof.scope(brick, {.elements = 1}));
      } else if (move < 150 && choice == 4) {
        any->next(brick);
      } else {
        any->close();
        open.erase(any);
      }
      const std::uint64_t ns = random() % 4 * (random() % 100);  // Often 0, for scopes that begin together.
      pass(prof, ns);
      busy += open.empty() ? 0 : ns;
    }
    const bp::profile result = bp::snapshot(prof);
    bp::profile traced = result;
    bp::derive_from_events(traced);
    REQUIRE(result.losses.empty());
    CHECK(result.self_ns() == busy);
    for (const bp::brick_stats& brick : traced.bricks) {
      CHECK(stats(result, brick.name).total_ns == brick.total_ns);
      CHECK(stats(result, brick.name).self_ns == brick.self_ns);
    }
  }
}

TEST_CASE("a pipeline may overlap for ever; one that is too wide is reported") {
  for (const std::size_t width : {3U, 1024U, 1100U}) {
    full prof;
    std::vector<full::scope_type> in_flight(width);
    for (std::size_t request = 0; request < 3000; ++request) {
      in_flight[request % width].close();
      in_flight[request % width] = prof.scope(a);
      pass(prof, 1);
    }
    in_flight.clear();
    const bp::profile result = bp::snapshot(prof);
    CHECK(stats(result, "A").count == 3000);
    CHECK((lost(result, "1,024") > 0) == (width > 1024));
    if (width <= 1024) CHECK(stats(result, "A").total_ns == 3000);
  }
}

}  // namespace core_test::overlaps
