#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <brickprof/analysis/analyze.hpp>
#include <brickprof/analysis/ranks.hpp>
#include <brickprof/format/chrome.hpp>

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

/// A stepping thread, up to two workers and up to two devices.
bp::profile random_rank(std::mt19937& random, std::size_t number) {
  constexpr std::array names{"gemm", "norm", "attention"};
  constexpr std::array kinds{bp::event_kind::kernel, bp::event_kind::collective, bp::event_kind::transfer};
  const auto up_to = [&](std::uint32_t most) { return static_cast<std::uint32_t>(random() % (most + 1)); };
  const std::uint32_t workers = up_to(2);
  const std::uint32_t devices = up_to(2);
  std::vector<bp::event_view> events;
  for (std::uint64_t start = 0; start < 4000; start += 1000) {
    events.push_back(slice(bp::step_name, start, 1000, bp::event_kind::step));
    for (std::uint32_t thread = 1; thread <= 1 + workers; ++thread)
      events.push_back(slice(names[up_to(2)], start, 1 + up_to(999), bp::event_kind::scope, thread));
    for (std::uint32_t stream = 0; stream < 2 * devices; ++stream) {
      events.push_back(slice(names[up_to(2)], start + up_to(500), 1 + up_to(499), kinds[up_to(2)]));
      events.back().device = static_cast<std::uint16_t>(stream / 2);
      events.back().stream = stream;
    }
  }
  bp::profile result = derived(events);
  result.name = "rank " + std::to_string(number);
  result.processes = {{0, result.name}};
  result.wall_base_ns = noon + up_to(300);
  return result;
}

/// The figures of the process of this name: its devices', then its threads'.
std::vector<std::uint64_t> figures_of(const bp::profile& run, const std::string& name) {
  const auto process = std::find_if(run.processes.begin(), run.processes.end(),
                                    [&](const bp::process_info& each) { return each.name == name; });
  REQUIRE(process != run.processes.end());
  const bp::analysis answer = bp::analyze(run);
  std::vector<std::uint64_t> figures;
  for (const bp::device_stats& device : answer.devices) {
    if (device.process != process->id) continue;
    figures.insert(figures.end(),
                   {device.device, device.span_ns, device.busy_ns, device.idle_ns, device.compute_ns,
                    device.communication_ns, device.overlap_ns, device.transfer_ns, device.stall_ns});
  }
  for (std::size_t at = 0; at < run.threads.size(); ++at) {
    if (run.threads[at].process == process->id && run.threads[at].self_ns() > 0)
      figures.insert(figures.end(), {answer.threads[at].busy_ns, answer.threads[at].idle_ns});
  }
  return figures;
}

/// "kind brick saving", for each finding.
std::vector<std::string> savings_of(const bp::profile& run) {
  std::vector<std::string> all;
  for (const bp::finding& found : bp::analyze(run, {.most_per_kind = 100}).findings) {
    CHECK(found.saving_ns.value() <= static_cast<double>(run.elapsed_ns()));
    all.push_back(std::string{to_string(found.kind)} + " " + found.brick + " " +
                  std::to_string(std::llround(*found.saving_ns)));
  }
  std::sort(all.begin(), all.end());
  return all;
}

TEST_CASE("a rank has the same figures alone or merged, in any order and from either kind of file") {
  std::mt19937 random{12};
  for (std::size_t trial = 0; trial < 30; ++trial) {
    INFO("trial " << trial);
    std::vector<bp::profile> alone;
    std::vector<bp::profile> statistics;
    std::vector<bp::profile> mixed;
    for (std::size_t number = 0; number < 2 + trial % 4; ++number) {
      alone.push_back(random_rank(random, number));
      statistics.push_back(read(json_of(alone.back())));
      mixed.push_back(random() % 2 == 0 ? statistics.back()
                                        : read(written<bp::format::chrome>(alone.back())));
    }
    std::shuffle(mixed.begin(), mixed.end(), random);
    const bp::profile of_statistics = bp::merge_ranks(statistics);
    CHECK_FALSE(bp::summarize_device(of_statistics));
    const std::vector<std::string> savings = savings_of(bp::merge_ranks(alone));
    for (const bp::profile& merged : {of_statistics, read(json_of(of_statistics)), bp::merge_ranks(mixed)}) {
      for (const bp::profile& each : alone)
        CHECK(figures_of(merged, each.name) == figures_of(each, each.name));
      CHECK(savings_of(merged) == savings);
    }
    CHECK(savings_of(bp::merge_ranks(std::vector(3, statistics[0]))) == savings_of(alone[0]));
  }
}

TEST_CASE("a rank without events is named when others have them") {
  CHECK(warns(bp::merge_ranks({rank("a", 100, 0), read(json_of(rank("b", 100, 0)))}),
              "Rank 1 has statistics and no events"));
}

}  // namespace ranks
