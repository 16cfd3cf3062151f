#include <memory_resource>
#include <thread>
#include <vector>

#include <brickprof/counted_resource.hpp>

#include "common.hpp"

namespace probe_test::allocations {

TEST_CASE("an allocation is charged to the innermost brick, and to the process") {
  const auto prof = std::make_unique<verbose>();
  BRICKPROF_ALLOCATED(*prof, 1);
  for (int call = 0; call < 3; ++call) {
    BRICKPROF_SCOPE(*prof, "A");
    BRICKPROF_ALLOCATED(*prof, 10);
    {
      BRICKPROF_SCOPE_AS(op, *prof, "B");
      BRICKPROF_ALLOCATED(*prof, 500);
      BRICKPROF_ALLOCATED(*prof, 500);
      BRICKPROF_FREED(*prof, 500);
      BRICKPROF_NEXT(op, "C");
    }
    BRICKPROF_FREED(*prof, 500);
  }
  const bp::profile result = bp::snapshot(*prof);
  CHECK(value(result, "A", "allocations") == 3);
  CHECK(value(result, "A", "allocated_bytes") == 30);
  CHECK(value(result, "A", "freed_bytes") == 1500);
  CHECK(value(result, "A", "peak_bytes") == 31);
  CHECK(value(result, "B", "allocations") == 6);
  CHECK(value(result, "B", "steady_allocations") == 4);
  CHECK(value(result, "B", "frees") == 3);
  CHECK(value(result, "B", "peak_bytes") == 1031);
  CHECK(value(result, "C", "allocations") == 0);
  CHECK(value(result, "C", "peak_bytes") == absent);
  REQUIRE(result.memory);
  CHECK(result.memory->allocations == 10);
  CHECK(result.memory->allocated_bytes == 3031);
  CHECK(result.memory->frees == 6);
  CHECK(result.memory->current_bytes == 31);
  CHECK(result.memory->peak_bytes == 1031);
  CHECK(bp::top_allocators(result) == std::vector{result.find("B"), result.find("A")});
}

TEST_CASE("memory is unavailable, not zero, until something reports it") {
  const auto prof = std::make_unique<verbose>();
  prof->time("A", [] {});
  CHECK_FALSE(bp::snapshot(*prof).memory);
  CHECK(value(bp::snapshot(*prof), "A", "allocations") == absent);
  CHECK(has(why_not(bp::snapshot(*prof), "allocations"), "BRICKPROF_COUNT_NEW"));
  const bp::counted_resource unused{*prof};
  CHECK(value(bp::snapshot(*prof), "A", "allocations") == 0);
}

TEST_CASE("a resource's blocks may be freed on another thread") {
  const auto prof = std::make_unique<verbose>();
  bp::counted_resource memory{*prof};
  auto numbers = prof->time("A", [&] { return std::make_unique<std::pmr::vector<int>>(1000, 0, &memory); });
  CHECK(bp::snapshot(*prof).memory->current_bytes == 4000);
  std::thread{[&] { prof->time("B", [&] { numbers.reset(); }); }}.join();
  const bp::profile result = bp::snapshot(*prof);
  CHECK(value(result, "A", "allocated_bytes") == 4000);
  CHECK(value(result, "A", "freed_bytes") == 0);
  CHECK(value(result, "B", "freed_bytes") == 4000);
  CHECK(result.memory->current_bytes == 0);
  CHECK(result.memory->peak_bytes == 4000);

  bp::counted_resource empty{*prof, std::pmr::null_memory_resource()};
  CHECK_THROWS_AS(empty.allocate(8), std::bad_alloc);
  CHECK(bp::snapshot(*prof).memory->allocations == 1);
}

TEST_CASE("threads that allocate at once lose nothing") {
  const auto prof = std::make_unique<verbose>();
  prof->get<bp::probe::basic_allocations<3>>().set_minimum_bytes(100);
  const auto work = [&] {
    BRICKPROF_SCOPE(*prof, "A");
    for (int round = 0; round < 20'000; ++round) {
      BRICKPROF_ALLOCATED(*prof, 3);
      BRICKPROF_FREED(*prof, 2);
    }
  };
  std::thread other{work};
  work();
  other.join();
  const bp::profile result = bp::snapshot(*prof);
  CHECK(value(result, "A", "allocated_bytes") == 120'000);
  CHECK(result.memory->current_bytes == 40'000);
  CHECK(result.timeline.events.size() == 2);
}

TEST_CASE("what is held stays right across a pause, a reset and a wrong free") {
  const auto prof = std::make_unique<verbose>();
  prof->disable();
  BRICKPROF_ALLOCATED(*prof, 700);
  prof->enable();
  BRICKPROF_FREED(*prof, 200);
  bp::memory_stats memory = *bp::snapshot(*prof).memory;
  CHECK(memory.allocations == 0);
  CHECK(memory.current_bytes == 500);
  CHECK(memory.peak_bytes == 700);
  prof->reset();
  BRICKPROF_FREED(*prof, 9000);
  memory = *bp::snapshot(*prof).memory;
  CHECK(memory.frees == 1);
  CHECK(memory.current_bytes == 0);
  CHECK(memory.peak_bytes == 500);
}

TEST_CASE("scopes that end out of order count each allocation once") {
  const auto prof = std::make_unique<verbose>();
  auto outer = prof->scope("A");
  auto inner = prof->scope("B");
  BRICKPROF_ALLOCATED(*prof, 8);
  outer.close();
  BRICKPROF_ALLOCATED(*prof, 16);
  inner.close();
  BRICKPROF_ALLOCATED(*prof, 32);
  const bp::profile result = bp::snapshot(*prof);
  CHECK(value(result, "A", "allocated_bytes") + value(result, "B", "allocated_bytes") == 24);
}

TEST_CASE("memory snapshots keep their order over threads, and their loss is counted") {
  const auto prof = std::make_unique<verbose>();
  BRICKPROF_ALLOCATED(*prof, 100);
  BRICKPROF_MEMORY_SNAPSHOT(*prof, std::string{"loaded"});
  BRICKPROF_FREED(*prof, 60);
  std::thread{[&] { BRICKPROF_MEMORY_SNAPSHOT(*prof, "worker"); }}.join();
  for (int more = 0; more < 4; ++more) BRICKPROF_MEMORY_SNAPSHOT(*prof, "late");
  const bp::profile result = bp::snapshot(*prof);
  const auto& taken = result.memory->snapshots;
  REQUIRE(taken.size() == 4);
  CHECK(taken[0].label == "loaded");
  CHECK(taken[0].current_bytes == 100);
  CHECK(taken[1].label == "worker");
  CHECK(taken[1].current_bytes == 40);
  CHECK(taken[1].peak_bytes == 100);
  CHECK(count_lost(result, "memory snapshots") == 2);
}

TEST_CASE("allocations and what is held are on the timeline") {
  const auto prof = std::make_unique<verbose>();
  BRICKPROF_ALLOCATED(*prof, 100);
  prof->get<bp::clock::manual>().advance(5);
  BRICKPROF_FREED(*prof, 30);
  std::vector<double> levels;
  std::vector<std::uint64_t> sizes;
  bp::snapshot(*prof).for_each_event([&](const bp::event_view& each) {
    if (each.name == "memory held" && each.kind == bp::event_kind::counter) levels.push_back(each.value);
    if (each.name == "allocation") sizes.push_back(each.arguments[0].bits);
  });
  CHECK(levels == std::vector<double>{100, 70});
  CHECK(sizes == std::vector<std::uint64_t>{100});
}

}  // namespace probe_test::allocations
