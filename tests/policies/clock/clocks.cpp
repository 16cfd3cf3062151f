#include <brickprof/conformance/clock.hpp>

#include "core/common.hpp"

namespace core_test::clocks {

TEST_CASE("the shipped clocks conform") {
  using bp::conformance::check_clock;
  CHECK(check_clock<bp::clock::cycles>().failures == none);
  CHECK(check_clock<bp::clock::cycles_fenced>().failures == none);
  CHECK(check_clock<bp::clock::steady>().failures == none);
  CHECK(check_clock<bp::clock::thread_cpu>().failures == none);
  const auto advance = [](bp::clock::manual& time) { time.advance(1); };
  CHECK(check_clock<bp::clock::manual>(advance).failures == none);
  CHECK(check_clock<bp::clock::manual>().message() == "now() advances as time passes\n");
}

TEST_CASE("cycles agrees with the steady clock, and reports its overhead and the date") {
  bp::profiler<list> prof;
  prof.begin_step();
  const std::uint64_t outer_start = bp::clock::steady::now();
  auto timer = prof.scope(a);
  const std::uint64_t inner_start = bp::clock::steady::now();
  std::uint64_t inner = 0;
  while (inner < 20'000'000) inner = bp::clock::steady::now() - inner_start;
  const auto measured = static_cast<double>(timer.stop().count());
  const std::uint64_t outer = bp::clock::steady::now() - outer_start;
  // The steady readings bracket the scope, so no load on the machine can fail this.
  CHECK(measured >= 0.99 * static_cast<double>(inner));
  CHECK(measured <= 1.01 * static_cast<double>(outer));

  prof.record(b, 120us);
  const bp::profile result = bp::snapshot(prof);
  CHECK(static_cast<double>(stats(result, "A").total_ns) == measured);
  CHECK(static_cast<double>(stats(result, "B").total_ns) == Approx(120'000).margin(50));
  CHECK_FALSE(stats(result, "A").quantile_ns(0.5));
  REQUIRE(result.overhead);
  CHECK(result.overhead->inside_ns < result.overhead->per_scope_ns);
  CHECK(bp::total_overhead_ns(result) == 2 * result.overhead->per_scope_ns);
  CHECK(std::abs(bp::clock::steady::unix_time_ns() - result.wall_base_ns) < 600'000'000'000);
}

struct drifting_counter : bp::detail::cpu_counter {
  static bool is_invariant() noexcept { return false; }
};

TEST_CASE("a counter that is not invariant is reported") {
  bp::profiler<list, bp::detail::calibrated_clock<drifting_counter, false>> prof;
  const bp::profile result = bp::snapshot(prof);
  REQUIRE(result.warnings.size() == 1);
  CHECK(result.warnings[0].find("not invariant") != std::string::npos);
}

}  // namespace core_test::clocks
