// sample_steps against the true totals, on the manual clock.

#include <array>
#include <map>
#include <random>

#include "common.hpp"

namespace core_test::sampling {

inline std::size_t actor = 0;

/// Threads that take their turns in an order that the test fixes.
struct actors {
  using policy_kind = bp::kind::threading;
  static constexpr bool concurrent = false;

  template <std::default_initializable Context, std::default_initializable Shard>
  struct state {
    struct seat : Context {
      Shard own;
    };
    std::array<seat, 3> seats{};

    Context& context() noexcept { return seats[actor]; }
    Shard* shard(Context& of) noexcept { return &static_cast<seat&>(of).own; }
    void for_each_context(std::invocable<Context&> auto&& visit) {
      for (Context& each : seats) visit(each);
    }
    void for_each_shard(std::invocable<Shard&> auto&& visit) {
      for (seat& each : seats) visit(each.own);
    }
  };
};

struct entries {
  using policy_kind = bp::kind::probe;
  std::uint64_t seen = 0;

  template <bp::configuration Config>
  struct shard {
    void enter(std::uint32_t /*slot*/, auto state) noexcept { ++state.policy.seen; }
    void clear() noexcept {}
  };
};

using sampled =
    manual_profiler<bp::sample_steps<16>, actors, entries, bp::dynamic_names<8, 256>, bp::storage::histogram,
                    bp::storage::basic_call_tree<16>, bp::storage::basic_by_tag<16, "phase">>;

/// A profiler, and what it ought to find.
struct engine {
  std::unique_ptr<sampled> owner = std::make_unique<sampled>();
  sampled& prof = *owner;
  std::mt19937_64 random;
  std::map<std::string, double> true_ns;
  std::map<std::string, std::uint64_t> true_calls;

  explicit engine(std::uint64_t seed = 1) : random{seed} {
    actor = 0;
    pass(prof, seed * 977);
    prof.begin_step();
  }

  /// A call that is up to `noise` percent off `ns`.
  void call(const std::string& name, std::uint64_t ns, std::uint64_t noise = 40) {
    ns = ns * (100 - noise + random() % (2 * noise + 1)) / 100;
    true_ns[name] += static_cast<double>(ns);
    ++true_calls[name];
    BRICKPROF_SCOPE(prof, name, {.bytes_in = 100});
    pass(prof, ns);
  }

  /// Whether the totals are within 3%. The counts must be exact.
  bool is_close() {
    const bp::profile result = bp::snapshot(prof);
    bool close = true;
    for (const auto& [name, ns] : true_ns) {
      CHECK(stats(result, name).count == true_calls[name]);
      close = close && std::abs(static_cast<double>(stats(result, name).total_ns) / ns - 1) <= 0.03;
    }
    return close;
  }
};

/// Of ten seeded runs of 10,000 steps.
template <std::invocable<engine&, std::uint64_t> Step>
int close_runs(Step step) {
  int close = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    engine run{seed};
    for (std::uint64_t number = 0; number < 10'000; ++number) step(run, number);
    close += run.is_close() ? 1 : 0;
  }
  return close;
}

double real(std::uint64_t value) { return static_cast<double>(value); }

TEST_CASE("one step in 16 is timed; counts and steps are exact, and constant bricks too") {
  engine run;
  sampled& prof = run.prof;
  for (int step = 0; step < 1603; ++step) {
    {
      BRICKPROF_SCOPE(prof, a, {.elements = 3});
      pass(prof, 10);
      BRICKPROF_SCOPE_AS(op, prof, b);
      pass(prof, 20);
      BRICKPROF_NEXT(op, "Dynamic");
      pass(prof, 40);
    }
    BRICKPROF_STEP(prof, 2);
  }
  const bp::profile result = bp::snapshot(prof);
  CHECK(result.sampling.value().timed_steps == 103);
  CHECK(result.sampling.value().untimed_steps == 1500);
  CHECK(prof.get<entries>().seen == 3UL * 103);
  CHECK(result.steps.total_ns == 70UL * 1603);
  CHECK(result.steps.elements == 2UL * 1603);
  CHECK_FALSE(result.steps.error_ns());
  CHECK(stats(result, "A").count == 1603);
  CHECK(stats(result, "A").timed_count() == 103);
  CHECK(stats(result, "A").total_ns == 70UL * 1603);
  CHECK(stats(result, "A").self_ns == 10UL * 1603);
  CHECK(stats(result, "A").elements == 3UL * 1603);
  CHECK(stats(result, "A").error_ns() == 0.0);
  CHECK(stats(result, "Dynamic").total_ns == 40UL * 1603);
  CHECK(real(result.call_tree.at(1).self_ns) == Approx(40UL * 1603).epsilon(0.01));
  CHECK(result.warnings == none);
  std::uint64_t live_total = 0;
  bp::live_source{prof}.for_each_brick([&](const bp::brick_view& row) { live_total += row.self; });
  CHECK(live_total == 70UL * 1603);

  prof.disable();
  BRICKPROF_SCOPE(prof, a);
  CHECK(stats(bp::snapshot(prof), "A").count == 1603);
  prof.enable();
  prof.reset();
  core_test::run(prof, a, 5);
  CHECK(stats(bp::snapshot(prof), "A").total_ns == 5);
  CHECK_FALSE(stats(bp::snapshot(prof), "A").untimed);
}

TEST_CASE("sampled totals follow noise, drift, and work with the sampler's own period") {
  CHECK(close_runs([](engine& run, std::uint64_t number) {
          run.call("A", 1000 + number);
          run.call("B", number % 16 == 3 ? 40'000 : 1000, 10);
          if (number % 16 == 0) run.call("C", 500, 10);
          run.prof.step();
        }) >= 9);
}

TEST_CASE("workers follow the steps, and several threads may take them") {
  CHECK(close_runs([](engine& run, std::uint64_t /*number*/) {
          for (const unsigned worker : {2U, 1U}) {
            actor = worker;
            run.call("B", 1000UL * worker);
          }
          actor = 0;
          run.call("A", 500);
          run.prof.step();
        }) >= 9);
  CHECK(close_runs([](engine& run, std::uint64_t /*number*/) {
          actor = 2;
          run.call("C", 700);
          actor = run.random() % 2;
          run.prof.begin_step();
          run.call(actor == 0 ? "A" : "B", 1000 + 4000 * actor);
          run.prof.step();
        }) >= 9);
}

TEST_CASE("a scope around the loop is measured, and has only its own time as self time") {
  engine run;
  for (int request = 0; request < 20; ++request) {
    BRICKPROF_SCOPE(run.prof, "Request");
    for (int step = 0; step < 100; ++step) {
      pass(run.prof, 100);
      core_test::run(run.prof, a, 900);
      run.prof.step();
    }
  }
  const bp::profile result = bp::snapshot(run.prof);
  CHECK(stats(result, "Request").total_ns == 2'000'000);
  CHECK(stats(result, "Request").self_ns == 200'000);
  CHECK(stats(result, "A").total_ns == 1'800'000);
  CHECK(result.sampling.value().timed_steps < 160);
}

TEST_CASE("one long prefill counts once if it was timed, and is reported if it was not") {
  constexpr std::uint64_t prefill_ns = 5'000'000;
  int timed = 0;
  for (std::uint64_t trial = 0; trial < 120; ++trial) {
    const std::uint64_t place = trial / 2;
    const bool step_in_scope = trial % 2 == 1;
    CAPTURE(place, step_in_scope);
    engine run{place};
    for (std::uint64_t step = 0; step < 200; ++step) {
      BRICKPROF_TAG(run.prof, "phase", step == place ? "prefill" : "decode");
      BRICKPROF_SCOPE_AS(token, run.prof, b);
      core_test::run(run.prof, a, step == place ? prefill_ns : 1000);
      if (!step_in_scope) BRICKPROF_STOP(token);
      run.prof.step();
    }
    const bp::profile result = bp::snapshot(run.prof);
    const std::uint64_t missing = result.sampling.value().unmatched_ns;
    CHECK((missing == 0 || (place > 0 && missing == prefill_ns)));
    CHECK(result.warnings.size() == (missing > 0 ? 1 : 0));
    CHECK(stats(result, "A").count == 200);
    CHECK(stats(result, "A").untimed.value().unestimated == (missing > 0 ? 1 : 0));
    CHECK(stats(result, "A").total_ns + missing == prefill_ns + 199'000);
    CHECK(stats(result, "B").total_ns + missing == prefill_ns + 199'000);
    const auto phases = bp::by_tag(result, "phase");
    CHECK(stats(phases.at(1), "A").total_ns + missing == prefill_ns);
    CHECK(real(stats(phases.at(0), "A").total_ns) == Approx(199'000).epsilon(0.16));
    CHECK(phases.at(0).steps.durations.count() == 199);
    CHECK(phases.at(0).steps.quantile_ns(0.99) == 1000);
    CHECK(phases.at(1).steps.quantile_ns(0.5) == real(prefill_ns));
    timed += missing == 0 ? 1 : 0;
  }
  CHECK((timed > 6 && timed < 40));
}

TEST_CASE("a brick that has never been timed is timed, with what it holds") {
  engine run;
  for (int step = 0; step < 100; ++step) {
    core_test::run(run.prof, a, 1000);
    if (step == 50) run.prof.time("Save", [&] { core_test::run(run.prof, a, 300); });
    run.prof.step();
  }
  const bp::profile result = bp::snapshot(run.prof);
  CHECK(stats(result, "Save").total_ns == 300);
  CHECK(stats(result, "Save").self_ns == 0);
  CHECK(stats(result, "A").count == 101);
}

TEST_CASE("bricks that are opened only in timed steps have estimated counts") {
  engine run;
  for (int step = 0; step < 1000; ++step) {
    for (int node = 0; node < 5; ++node) {
      if (!run.prof.times_this_step()) {
        pass(run.prof, 100);
        continue;
      }
      run.prof.estimate_calls("Node");
      core_test::run(run.prof, "Node", 100);
    }
    run.prof.step();
  }
  const bp::brick_stats node = stats(bp::snapshot(run.prof), "Node");
  CHECK(node.count == 5000);
  CHECK(node.total_ns == 500'000);
  CHECK_FALSE(node.untimed.value().exact_count);
}

TEST_CASE("an estimate never falls, intervals add up, and the error covers the truth") {
  int covered = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    engine run{seed};  // The first has calls that vary a hundredfold, and a snapshot at each step.
    bp::profile earlier;
    std::uint64_t in_intervals = 0;
    for (int step = 0; step < 1000; ++step) {
      BRICKPROF_TAG(run.prof, "phase", step % 2);
      run.call("A", seed == 1 ? 100U << run.random() % 8 : 1000);
      run.prof.step();
      if (seed > 1) continue;
      bp::profile later = bp::snapshot(run.prof);
      REQUIRE(stats(later, "A").total_ns >= stats(earlier, "A").total_ns);
      if (step > 0) REQUIRE(later.call_tree.at(0).total_ns >= earlier.call_tree.at(0).total_ns);
      if (step > 0) REQUIRE(later.tag_groups.at(0).self_ns() >= earlier.tag_groups.at(0).self_ns());
      in_intervals += stats(later - earlier, "A").total_ns;
      earlier = std::move(later);
    }
    const bp::brick_stats seen = stats(bp::snapshot(run.prof), "A");
    if (seed == 1) CHECK(in_intervals == seen.total_ns);
    if (seed > 1) CHECK(seen.error_ns().value() < 0.1 * real(seen.total_ns));
    covered += std::abs(real(seen.total_ns) - run.true_ns["A"]) <= seen.error_ns().value() ? 1 : 0;
  }
  CHECK(covered >= 17);
}

}  // namespace core_test::sampling
