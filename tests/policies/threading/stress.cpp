#include <set>

#include <brickprof/flush.hpp>

#include "types.hpp"

namespace core_test::stress {

/// A sink that checks what it is given. Each event's layer must be the number in its name.
struct checking_sink {
  using policy_kind = bp::kind::sink;
  static constexpr bool drains = true;
  int wrong = 0;

  bp::status write(const bp::source auto& from) {
    from.for_each_event([&](const bp::event_view& event) {
      const auto& given = event.arguments;  // The layer, the elements, and the layer again as bytes.
      const bool whole = given.size() >= 2 && given.size() == (given[0].bits == 0 ? 2 : 3) &&
                         given[1].bits == 3 && (given[0].bits == 0 || given[2].bits == given[0].bits);
      if (!whole || event.name != "n" + std::to_string(given[0].bits)) ++wrong;
    });
    return {};
  }
};

template <class... Policies>
using stressed =
    manual_profiler<bp::storage::histogram, bp::storage::call_tree, bp::storage::basic_by_tag<128, "layer">,
                    bp::storage::ring<64>, checking_sink, Policies...>;

TEMPLATE_TEST_CASE("64 threads record while another takes snapshots, resets and flushes", "", stressed<>,
                   stressed<bp::threading::locked<std::mutex>>) {
  const auto prof = std::make_unique<TestType>();
  std::atomic<std::uint64_t> begun = 0;
  std::atomic<std::uint64_t> ended = 0;
  int torn = 0;
  int resurrected = 0;
  int receded = 0;
  std::uint64_t calls_seen = 0;
  {
    const crowd writers{64, [&](std::size_t number) {
                          const std::string name = "n" + std::to_string(number % 16);
                          BRICKPROF_TAG(*prof, "layer", number % 16);
                          for (int burst = 0; burst < 4; ++burst) {
                            begun.fetch_add(2, std::memory_order_acq_rel);
                            {
                              BRICKPROF_SCOPE(*prof, name, {.elements = 3, .bytes_in = number % 16});
                            }
                            BRICKPROF_RECORD(*prof, name, 0ns, {.elements = 3, .bytes_in = number % 16});
                            ended.fetch_add(2, std::memory_order_acq_rel);
                          }
                          std::this_thread::yield();
                        }};
    const auto count_calls = [&] {
      std::uint64_t calls = 0;
      for (const bp::brick_stats& brick : bp::snapshot(*prof, {.events = false}).bricks) {
        const bool whole = brick.elements == 3 * brick.count &&
                           brick.name == "n" + std::to_string(brick.bytes_in / brick.count);
        torn += whole ? 0 : 1;
        calls += brick.count;
      }
      return calls;
    };
    for (int round = 0; round < 8; ++round) {
      const std::uint64_t before_reset = ended;
      prof->reset();
      while (ended < before_reset + 500) std::this_thread::yield();
      const std::uint64_t first = count_calls();
      resurrected += first > begun - before_reset ? 1 : 0;
      CHECK(prof->flush());
      receded += count_calls() < first ? 1 : 0;
      calls_seen += first;
    }
  }
  CHECK(calls_seen > 0);
  CHECK(torn == 0);
  CHECK(resurrected == 0);
  CHECK(receded == 0);
  CHECK(prof->template get<checking_sink>().wrong == 0);
}

TEST_CASE("a tag's steps have all their quantiles while a thread goes on taking them") {
  full prof;
  std::uint64_t ns = 0;
  const crowd writer{1, [&](std::size_t) {
                       BRICKPROF_TAG(prof, "phase", "decode");
                       pass(prof, ++ns % 5000);
                       prof.step();
                     }};
  int short_of_steps = 0;
  for (int seen = 0; seen < 20;) {
    for (const bp::tag_group& group : bp::snapshot(prof, {.events = false}).tag_groups) {
      short_of_steps += group.steps.durations.count() < group.steps.count ? 1 : 0;
      if (++seen % 5 == 0) prof.reset();
    }
  }
  CHECK(short_of_steps == 0);
}

TEST_CASE("a row is read whole from a writer that never rests, through resets on a third thread") {
  full prof;
  int torn = 0;
  int rows = 0;
  std::atomic<int> since_reset = 0;
  const crowd writer{1, [&](std::size_t) {
                       prof.record(a, 5ns, {.elements = 3});
                       prof.record("dynamic", 7ns);
                       ++since_reset;
                     }};
  const crowd resetter{1, [&](std::size_t) {
                         // By the writer's progress, not by time: a slow build would never get past clearing.
                         if (since_reset < 2000) return std::this_thread::yield();
                         since_reset = 0;
                         prof.reset();
                       }};
  while (rows < 500) {
    bp::live_source{prof}.for_each_brick([&](const bp::brick_view& brick) {
      ++rows;
      const std::uint64_t each = brick.name == "A" ? 5 : 7;
      torn += brick.total == each * brick.count && brick.self == brick.total && brick.min == each ? 0 : 1;
    });
  }
  CHECK(torn == 0);
}

TEST_CASE("threads that meet the same new names at once agree on them") {
  for (int round = 0; round < 20; ++round) {
    full prof;
    {
      const crowd writers{4, [&](std::size_t) {
                            for (int name = 0; name < 100; ++name)
                              run(prof, "name " + std::to_string(name), 0);
                          }};
    }
    std::set<std::uint64_t> counts;
    int rows = 0;
    bp::live_source{prof}.for_each_brick([&](const bp::brick_view& brick) {
      counts.insert(brick.count);
      ++rows;
    });
    CHECK(rows == 100);
    CHECK(counts.size() == 1);
  }
}

TEST_CASE("a million distinct names, and one of a megabyte, keep the totals exact") {
  full prof;
  run(prof, std::string(1 << 20, 'x'), 1);
  for (int name = 0; name < 1'000'000; ++name) run(prof, std::to_string(name), 1);
  const bp::profile result = bp::snapshot(prof);
  CHECK(result.bricks.size() == 513);
  CHECK(result.self_ns() == 1'000'001);
  CHECK(lost(result, "dynamic_names") == 1'000'001 - 512);
}

}  // namespace core_test::stress
