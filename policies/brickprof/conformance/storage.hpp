#pragma once
/// \file
/// The conformance suite for storages.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include <brickprof/conformance/detail/workload.hpp>
#include <brickprof/conformance/result.hpp>

namespace brickprof::inline v1::conformance {

/// Checks a storage. Run it under the address and thread sanitizers too: it uses every kind of slot, and
/// reads a shard while its thread writes it.
template <storage_policy Storage>
result check_storage() {
  result outcome;
  const auto prof = std::make_unique<suite_profiler<Storage>>();
  prof->begin_step();
  outcome.expect(digest(snapshot(*prof)).empty(), "a new shard reports nothing");

  run_workload(*prof);
  const profile first = snapshot(*prof);
  outcome.expect(has_workload_totals(first, 1), "the totals are exact");
  outcome.expect(digest(snapshot(*prof)) == digest(first), "report() changes nothing");

  run_workload(*prof);
  prof->reset();
  prof->begin_step();
  outcome.expect(digest(snapshot(*prof)).empty(), "clear() leaves nothing to report");
  run_workload(*prof);
  outcome.expect(digest(snapshot(*prof)) == digest(first),
                 "after clear() the same samples give the same report");

  prof->reset();
  constexpr int runs = 2000;
  std::atomic<bool> done = false;
  std::thread writer{[&] {
    for (int run = 0; run < runs; ++run) run_workload(*prof);
    done = true;
  }};
  while (!done) static_cast<void>(snapshot(*prof));
  writer.join();
  outcome.expect(has_workload_totals(snapshot(*prof), runs), "reading does not disturb the writer");
  return outcome;
}

}  // namespace brickprof::inline v1::conformance

#endif
#include <brickprof/detail/epilogue.hpp>
