#include <string>
#include <vector>

#include <brickprof/analysis/ranks.hpp>

#include "read/inputs.hpp"

namespace ranks {

using namespace inputs;

constexpr std::int64_t noon = 1'700'000'000'000'000'000;

bp::profile rank(std::string name, std::uint64_t work, std::uint64_t wait, std::int64_t wall_base_ns = noon,
                 bp::event_kind work_kind = bp::event_kind::scope,
                 bp::event_kind wait_kind = bp::event_kind::scope) {
  std::vector events{slice("work", 0, work, work_kind)};
  if (wait > 0) events.push_back(slice("all_reduce", work, wait, wait_kind));
  bp::profile result = derived(events);
  result.name = std::move(name);
  result.wall_base_ns = wall_base_ns;
  return result;
}

TEST_CASE("the straggler is the rank that waits least") {
  const std::vector all{rank("a", 100, 60), rank("b", 155, 5), rank("c", 102, 58)};
  const bp::rank_comparison answer = bp::compare_ranks(all);
  CHECK(answer.straggler == 1U);
  CHECK(answer.ranks[0].communication_ns == 60);
  CHECK(answer.evidence.starts_with("The straggler is rank 1 (b). It worked for 155 ns"));

  // Its delay is in no brick, and it did least work.
  CHECK(bp::compare_ranks(std::vector{rank("a", 100, 60), rank("b", 90, 5)}).straggler == 1U);
}

TEST_CASE("without collectives the straggler is the rank that works longest") {
  CHECK(bp::compare_ranks(std::vector{rank("a", 130, 0), rank("b", 100, 0)}).straggler == 0U);
}

TEST_CASE("even ranks, one rank and none have no straggler") {
  CHECK(!bp::compare_ranks(std::vector{rank("a", 100, 10), rank("b", 102, 8)}).straggler);
  CHECK(!bp::compare_ranks(std::vector{rank("a", 100, 10)}).straggler);
  CHECK(!bp::compare_ranks({}).straggler);
  CHECK(bp::merge_ranks({}).bricks.empty());
}

TEST_CASE("device time decides where there is a device, in statistics too") {
  const auto on_device = [](const char* name, std::uint64_t work, std::uint64_t wait) {
    return read(json_of(rank(name, work, wait, noon, bp::event_kind::kernel, bp::event_kind::collective)));
  };
  const bp::rank_comparison answer =
      bp::compare_ranks(std::vector{on_device("run.rank-10.json", 150, 10), on_device("Rank2", 100, 60)});
  CHECK(answer.straggler == 0U);
  CHECK(answer.ranks[0].rank == 10);
  CHECK(answer.ranks[1].rank == 2);
  CHECK(answer.ranks[1].work_ns == 100);
}

TEST_CASE("merged ranks keep their own threads, and lie on the wall clock") {
  std::vector all{rank("a", 100, 60, noon + 500), rank("b", 155, 5), rank("c", 10, 0, 0)};
  all[1].processes = {{0, "engine"}};
  CHECK(bp::compare_ranks(all).ranks[0].start_ns == 500U);
  bp::profile merged = bp::merge_ranks(all);
  REQUIRE(merged.threads.size() == 3);
  CHECK(merged.processes.at(0).name == "rank 0");
  CHECK(merged.processes.at(1).name == "rank 1: engine");
  CHECK(merged.wall_base_ns == noon);
  CHECK(merged.timeline.events.back().start == 600);
  CHECK(merged.timeline.events.back().process == merged.processes[0].id);
  CHECK(warns(merged, "Rank 2 has no wall-clock time"));
  CHECK(brick(merged, "work").self_ns == 265);
  bp::derive_from_events(merged);
  CHECK(brick(merged, "work").self_ns == 265);
}

}  // namespace ranks
