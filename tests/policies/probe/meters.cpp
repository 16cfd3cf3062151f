#include <chrono>
#include <thread>

#include <brickprof/conformance/probe.hpp>

#include "common.hpp"

namespace probe_test::meters {

inline thread_local std::uint64_t joules = 0;
inline thread_local bool is_plugged_in = true;

struct energy {
  static constexpr bp::column columns[]{{"energy", "J"}, {"water"}};
  static void read(std::uint64_t (&totals)[2]) noexcept {
    if (is_plugged_in) totals[0] = joules;
  }
};

struct falling {
  static constexpr bp::column columns[]{{"twice"}, {"twice"}};
  std::uint64_t left = 1000;
  void read(std::uint64_t (&totals)[2]) noexcept { totals[0] = --left; }
};

/// Forgets to clear.
struct leaky {
  using policy_kind = bp::kind::probe;
  template <class Config>
  struct shard {
    bp::cell<bool, true> ran;
    void record(const bp::sample& /*call*/) noexcept { ran.store(true); }
    void clear() noexcept {}
    void report(auto&& give) const {
      if (ran.load()) give(bp::column_row{0, {"ran"}, 1});
    }
  };
};

using metered = bp::conformance::suite_profiler<bp::probe::metered<energy>>;

TEST_CASE("a meter's growth goes to the innermost brick, also under recursion") {
  const auto prof = std::make_unique<metered>();
  {
    BRICKPROF_SCOPE(*prof, "Outer");
    joules += 1;
    {
      BRICKPROF_SCOPE_AS(op, *prof, "Inner");
      joules += 20;
      BRICKPROF_NEXT(op, "Outer");
      joules += 300;
    }
    joules += 4000;
  }
  joules += 50'000;
  const bp::profile result = bp::snapshot(*prof);
  CHECK(value(result, "Outer", "energy") == 4301);
  CHECK(value(result, "Inner", "energy") == 20);
  CHECK(value(result, "Inner", "water") == absent);
  CHECK(why_not(result, "water") == "its meter gave no reading");
  CHECK(why_not(result, "energy").empty());
}

TEST_CASE("a brick that missed one reading has no sum, rather than a wrong one") {
  const auto prof = std::make_unique<metered>();
  prof->time("Outer", [] { joules += 1; });
  prof->time("Outer", [] { is_plugged_in = false; });
  is_plugged_in = true;
  prof->time("Outer", [] { joules += 1; });
  prof->time("Inner", [] { joules += 7; });
  const bp::profile result = bp::snapshot(*prof);
  CHECK(value(result, "Outer", "energy") == absent);
  CHECK(value(result, "Inner", "energy") == 7);
  CHECK_FALSE(why_not(result, "energy").empty());
}

inline std::uint64_t cpu_now() { return bp::clock::thread_cpu::now(); }

TEST_CASE("CPU time counts work and leaves out waiting") {
  const auto prof = std::make_unique<verbose>();
  const std::uint64_t before = cpu_now();
  prof->time("A", [&] {
    for (const std::uint64_t start = cpu_now(); cpu_now() - start < 5'000'000;) {
    }
    prof->time("B", [] { std::this_thread::sleep_for(std::chrono::milliseconds{50}); });
  });
  const auto all = static_cast<double>(cpu_now() - before);
  const bp::profile result = bp::snapshot(*prof);
  CHECK(value(result, "A", "cpu_ns") >= 4.9e6);
  CHECK(value(result, "A", "cpu_ns") + value(result, "B", "cpu_ns") <= all);
  CHECK(value(result, "B", "wall_ns") >= 50e6);
  CHECK(value(result, "B", "cpu_share") >= 0);
  CHECK(value(result, "B", "cpu_share") < 0.5);
}

TEST_CASE("an empty brick is never on a processor for longer than it ran") {
  const auto prof = std::make_unique<verbose>();
  for (int call = 0; call < 1000; ++call) prof->time("A", [] {});
  CHECK(value(bp::snapshot(*prof), "A", "cpu_share") <= 1);
}

TEST_CASE("the shipped probes and meters conform") {
  namespace probe = bp::probe;
  const auto provoke = [](auto& prof, auto& scope) {
    bp::note_allocated(prof, 8);
    scope.annotate(bp::shape({2, 3}, 4), bp::hit_rate{0.5});
  };
  expect_none(bp::conformance::check_probe<probe::allocations, probe::shapes, probe::hit_rates,
                                           probe::stack_trace, probe::perf_events<>, probe::cpu_time>(provoke)
                  .message());
  expect_none(bp::conformance::check_probe<probe::metered<energy>>().message());
  CHECK(bp::conformance::check_meter<bp::detail::cpu_meter>([] {}));
  CHECK(bp::conformance::check_meter<bp::detail::perf_meter_of<>::type>([] { std::this_thread::yield(); }));
}

TEST_CASE("the suites catch a broken probe and a broken meter") {
  CHECK(has(bp::conformance::check_probe<leaky>().message(), "clear() leaves nothing"));
  CHECK(bp::conformance::check_meter<falling>([] {}).message() ==
        "no two columns have one name\na total never falls\n");
}

}  // namespace probe_test::meters
