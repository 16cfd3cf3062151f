#include <malloc.h>

#include <future>
#include <optional>

#include "types.hpp"

namespace core_test::life_cycle {

TEST_CASE("an ended thread keeps its data and its name; workers are shown apart from the stepping thread") {
  full prof;
  run(prof, a, 100);
  for (const std::uint64_t ns : {10U, 30U}) {
    std::thread{[&] {
      prof.name_thread("worker " + std::to_string(ns));
      run(prof, b, ns);
    }}.join();
  }
  prof.step();
  const bp::profile result = bp::snapshot(prof);
  REQUIRE(result.threads.size() == 3);
  CHECK(result.threads[2].name == "worker 30");
  CHECK(stats(result.threads[2], "B").total_ns == 30);
  CHECK(bp::share_basis(result).self_ns() == 100);
  CHECK(bp::workers(result).value().imbalance == 1.5);
}

TEMPLATE_TEST_CASE("100,000 short-lived threads: exact counts in flat memory", "", full, shared) {
  const std::size_t threads = sanitized ? 2000 : std::is_same_v<TestType, full> ? 100'000 : 10'000;
  const auto prof = std::make_unique<TestType>();
  std::size_t heap_when_warm = 0;
  for (std::size_t started = 0; started < threads; ++started) {
    std::thread{[&] {
      BRICKPROF_TAG(*prof, "layer", 1);
      run(*prof, a, 1);
    }}.join();
    if (started == 100) heap_when_warm = mallinfo2().uordblks + mallinfo2().hblkhd;
  }
  CHECK(mallinfo2().uordblks + mallinfo2().hblkhd <= heap_when_warm + 4096);
  const bp::profile result = bp::snapshot(*prof);
  CHECK(stats(result, "A").count == threads);
  CHECK(stats(result, "A").self_ns == threads);
  CHECK(result.threads.size() == 17);
}

TEST_CASE("a new profiler at an old one's address starts empty for a thread that lives on") {
  std::optional<full> prof;
  std::atomic<int> turn = 0;
  const auto await = [&](int wanted) {
    while (turn != wanted) std::this_thread::yield();
  };
  constexpr int rounds = 1500;  // More than a process has thread-local keys.
  std::thread survivor{[&] {
    for (int round = 0; round < rounds; ++round) {
      await(2 * round + 1);
      run(*prof, a, 1);
      ++turn;
    }
  }};
  int wrong = 0;
  for (int round = 0; round < rounds; ++round) {
    prof.emplace();
    ++turn;
    await(2 * round + 2);
    std::uint64_t calls = 0;
    bp::live_source{*prof}.for_each_brick([&](const bp::brick_view& brick) { calls += brick.count; });
    wrong += calls == 1 ? 0 : 1;
  }
  survivor.join();
  CHECK(wrong == 0);
}

TEST_CASE("threads may end while their profiler is destroyed") {
  for (int round = 0; round < 200; ++round) {
    auto prof = std::make_unique<tiny>();
    std::atomic<bool> recorded = false;
    std::thread leaving{[&] {
      run(*prof, a, 1);
      recorded = true;
    }};
    while (!recorded) std::this_thread::yield();
    CHECK(stats(bp::snapshot(*prof), "A").count == 1);
    prof.reset();
    leaving.join();
  }
}

}  // namespace core_test::life_cycle
