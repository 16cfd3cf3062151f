#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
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

struct large_lane {
  char pages[64][4096];
  void hand_over() noexcept {}
};

template <bp::paging Paging>
std::ptrdiff_t resident_pages() {
  bp::thread_lanes<large_lane, Paging> lanes;
  lanes.mine()->pages[3][0] = 1;
  std::vector<unsigned char> pages(sizeof(large_lane) / static_cast<std::size_t>(getpagesize()));
  REQUIRE(mincore(lanes.mine(), sizeof(large_lane), pages.data()) == 0);
  return std::count_if(pages.begin(), pages.end(), [](unsigned char page) { return (page & 1U) != 0; }) *
         getpagesize();
}

TEST_CASE("a thread's memory is touched on demand, or all at once") {
  CHECK(resident_pages<bp::paging::on_demand>() == getpagesize());
  CHECK(resident_pages<bp::paging::up_front>() == sizeof(large_lane));
}

TEST_CASE("a thread without memory counts its calls, asks again ever more seldom, and recovers") {
  if (sanitized) return;  // Sanitizers need address space of their own.
  full prof;
  std::thread{[&] {
    rlimit before{};
    getrlimit(RLIMIT_AS, &before);
    const rlimit no_room{0, before.rlim_max};
    setrlimit(RLIMIT_AS, &no_room);
    for (int call = 0; call < 1000; ++call) run(prof, a, 1);
    setrlimit(RLIMIT_AS, &before);
    for (int call = 0; call < 1000; ++call) run(prof, a, 1);
  }}.join();
  // It asks at calls 1, 2, 4, ... and 1,024.
  CHECK(lost(bp::snapshot(prof), "free memory") == 1023);
  CHECK(stats(bp::snapshot(prof), "A").count == 2000 - 1023);
}

TEST_CASE("two profilers of one type, used in turn, share nothing") {
  full first;
  full second;
  for (int round = 0; round < 10; ++round) {
    BRICKPROF_SCOPE_AS(op, first, a);
    run(second, b, 1);
    BRICKPROF_NEXT(op, c);
    pass(first, 2);
  }
  CHECK(tree(bp::snapshot(first)) == lines{"0 C 10 20 20", "0 A 10 0 0"});
  CHECK(tree(bp::snapshot(second)) == lines{"0 B 10 10 10"});
}

TEST_CASE("under sampling a real worker follows the steps, and no reader sees an estimate fall") {
  const auto prof = std::make_unique<manual_profiler<bp::sample_steps<4>, bp::dynamic_names<4, 64>>>();
  constexpr std::uint64_t steps = 400;
  std::atomic<std::uint64_t> turn = 0;
  const auto await = [&](std::uint64_t wanted) {
    for (std::uint64_t seen = turn; seen != wanted; seen = turn) turn.wait(seen);
  };
  std::thread worker{[&] {
    for (std::uint64_t step = 0; step < steps; ++step) {
      await(2 * step + 1);
      run(*prof, b, 300);
      ++turn;
      turn.notify_all();
    }
  }};
  std::uint64_t highest = 0;
  std::atomic<int> falls = 0;
  {
    const crowd reader{1, [&](std::size_t /*number*/) {
                         const std::uint64_t seen = bp::snapshot(*prof).self_ns();
                         falls += seen < std::exchange(highest, seen) ? 1 : 0;
                       }};
    for (std::uint64_t step = 0; step < steps; ++step) {
      run(*prof, a, 100 + step % 7);
      ++turn;
      turn.notify_all();
      await(2 * step + 2);
      prof->step();
    }
  }
  worker.join();
  const bp::brick_stats seen = stats(bp::snapshot(*prof), "B");
  CHECK(falls == 0);
  CHECK(seen.count == steps);
  CHECK(seen.timed_count() < steps / 3);
  CHECK(seen.total_ns == 300 * (steps - seen.untimed.value().unestimated));
  CHECK(seen.untimed.value().unestimated <= 1);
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
