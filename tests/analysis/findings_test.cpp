#include "workload.hpp"

namespace analysis_tests::findings {

bp::profile with_extra(const std::function<std::uint64_t(int)>& ns_at_step) {
  return decoder([&](workload& w, int step) { w.call("Extra", ns_at_step(step)); }).done();
}

TEST_CASE("an even workload has no finding, however few its bricks") {
  CHECK(listed(decoder().done()).empty());
  CHECK(listed(workload{}.call("A", ms).call("B", ms).done()).empty());
}

TEST_CASE("a hotspot is found by self time, not in its parent") {
  const bp::profile run =
      decoder([](workload& w, int) { w.call("Layer", us, {}, [&] { w.call("Gemm", 599 * us); }); }).done();
  CHECK(listed(run) == "hotspot:Gemm");
  const bp::finding found = finding_of(run, kind::hotspot);
  CHECK(found.evidence == "59.9 ms of self time, 59.9% of all, in 100 calls of 599 us.");
  CHECK(found.saving_ns == 59.9e6);
  CHECK(*found.saving_share == Approx(0.599));
  CHECK(listed(run, {.hotspot_share = 0.7}).empty());
}

TEST_CASE("a brick that is heavy only for its first call is no hotspot") {
  CHECK(listed(with_extra([](int step) { return step == 0 ? 500 * ms : 50 * us; })) ==
        "slow_first_call:Extra");
}

TEST_CASE("a worker's hotspot is found when the stepping thread waits outside its bricks") {
  workload run;
  run.call("Submit", ms).add(bp::event_kind::step, bp::step_name, 0, 100 * ms);
  run.on_thread(1).call("Gemm", 80 * ms).call("Add", 10 * ms);
  CHECK(listed(run.done()) == "hotspot:Gemm");
  CHECK(finding_of(run.done(), kind::hotspot).saving_share == 0.8);
}

TEST_CASE("many short calls are frequent once they add up") {
  const auto calls_of = [](std::uint64_t ns) {
    return decoder([=](workload& w, int) {
             for (int call = 0; call < 50; ++call) w.call("Add", ns);
           })
        .done();
  };
  CHECK(listed(calls_of(8 * us)) == "frequent:Add");
  CHECK(listed(calls_of(100)).empty());
}

TEST_CASE("an occasional brick is expensive if it outlasts a step") {
  const auto now_and_then = [](std::uint64_t ns) {
    return decoder([=](workload& w, int step) {
             if (step % 25 == 24) w.call("Compact", ns);
           })
        .done();
  };
  CHECK(listed(now_and_then(800 * us)) == "expensive:Compact");
  CHECK(finding_of(now_and_then(800 * us), kind::expensive).saving_ns == 3.2e6);
  CHECK(listed(now_and_then(200 * us)).empty());
}

TEST_CASE("overhead is reported only where it is known and large") {
  bp::profile run = decoder([](workload& w, int) {
                      for (int call = 0; call < 200; ++call) w.call("Tiny", 60);
                    }).done();
  CHECK(listed(run).empty());
  run.overhead = {.per_scope_ns = 25, .inside_ns = 12};
  CHECK(listed(run) == "profiler_overhead:Tiny");
  CHECK(finding_of(run, kind::profiler_overhead).saving_ns == 25 * 20'000);
  run.overhead = {.per_scope_ns = 2, .inside_ns = 1};
  CHECK(listed(run, {.least_saving = 0}).empty());
}

TEST_CASE("a long tail is unstable, and a slow first call is something else") {
  const bp::profile tail = with_extra([](int step) { return step % 20 == 10 ? ms : 50 * us; });
  CHECK(listed(tail) == "unstable:Extra");
  CHECK(*finding_of(tail, kind::unstable).saving_ns == Approx(5 * 950e3).epsilon(0.02));

  const bp::profile first = with_extra([](int step) { return step == 0 ? 5 * ms : 50 * us; });
  CHECK(listed(first) == "slow_first_call:Extra");
  CHECK(finding_of(first, kind::slow_first_call).saving_ns == 4.95e6);
  CHECK(finding_of(first, kind::slow_first_call).evidence ==
        "The first call took 5.00 ms; later ones take 50.0 us.");

  CHECK(listed(with_extra([](int step) { return step == 40 ? 5 * ms : 50 * us; })).empty());
  CHECK(listed(with_extra([](int step) { return step % 2 == 0 ? 80 * us : 50 * us; })).empty());
}

TEST_CASE("the first call of every thread is set apart") {
  workload run;
  for (std::uint32_t thread = 0; thread < 8; ++thread) {
    run.on_thread(thread).call("Work", 5 * ms);
    for (int call = 0; call < 20; ++call) run.call("Work", 100 * us);
  }
  CHECK(listed(run.done()) == "slow_first_call:Work");
}

TEST_CASE("a tail that a tag explains is not instability") {
  bp::profile run = with_extra([](int step) { return step % 20 == 10 ? ms : 50 * us; });
  for (const auto& [calls, ns] : {std::pair{5, ms}, std::pair{95, 50 * us}}) {
    bp::brick_stats& brick = run.tag_groups.emplace_back().bricks.emplace_back();
    brick.name = "Extra";
    for (int call = 0; call < calls; ++call) brick.add_call(ns, ns, ns);
  }
  CHECK(listed(run).empty());
}

TEST_CASE("workers are unbalanced against their own pool only") {
  const auto pool = [](std::uint64_t first_ns) {
    workload run = decoder();
    for (std::uint32_t worker = 1; worker <= 4; ++worker) {
      run.on_thread(worker).call("Rows", worker == 1 ? first_ns : 10 * ms);
    }
    return run.on_thread(5).call("Log", 100 * us).done();
  };
  CHECK(listed(pool(11 * ms)).empty());
  CHECK(listed(pool(30 * ms)) == "unbalanced_workers:Rows");
  const bp::finding found = finding_of(pool(30 * ms), kind::unbalanced_workers);
  CHECK(found.saving_ns == 15e6);
  CHECK(found.evidence == "The busiest of 4 workers (thread 1) ran 30.0 ms, 2 times their mean of 15.0 ms.");
}

TEST_CASE("equal threads that are started for each step are not unbalanced") {
  // A trace has a row for each thread. A profiler keeps 16 rows of ended threads, and then reuses the newest.
  for (const std::uint32_t rows : {1000U, 20U}) {
    for (const int calls : {1, 30}) {
      workload run;
      std::uint64_t now = 0;
      for (std::uint32_t step = 0; step < 10; ++step) {
        const std::uint64_t each = (step == 0 && calls == 1 ? 5 : 1) * ms;
        for (std::uint32_t started = 4 * step; started < 4 * step + 4; ++started) {
          run.on_thread(1 + (started < rows ? started : rows - 4 + started % 4)).rest_until(now);
          for (int call = 0; call < calls; ++call) run.call("Rows", each);
        }
        run.on_thread(0).call("Join", each * static_cast<std::uint64_t>(calls)).step();
        now += each * static_cast<std::uint64_t>(calls);
      }
      INFO(rows << " rows, " << calls << " calls");
      CHECK_FALSE(has(listed(run.done()), "unbalanced"));
    }
  }
}

TEST_CASE("threads without steps save no more than the run takes") {
  workload run;
  for (std::uint32_t thread = 0; thread < 8; ++thread)
    run.on_thread(thread).call("Gemm", 90 * ms).call("Norm", 10 * ms);
  CHECK(finding_of(run.done(), kind::hotspot).saving_ns == 90e6);
  workload turns;
  for (std::uint32_t thread = 0; thread < 8; ++thread)
    turns.on_thread(thread).rest_until(100 * ms * thread).call("Gemm", 90 * ms).call("Norm", 10 * ms);
  CHECK(finding_of(turns.done(), kind::hotspot).saving_ns == 720e6);
}

TEST_CASE("bricks that are slow at the same moments are one finding, and at different moments one each") {
  const auto slow_at = [](int apart) {
    workload run;
    for (int step = 0; step < 200; ++step) {
      int turn = 0;
      for (const char* name : {"A", "B", "C", "D"})
        run.call(name, step % 40 == 5 + apart * turn++ ? 2 * ms : 100 * us);
      run.step();
    }
    return run.done();
  };
  bp::profile together = slow_at(0);
  CHECK(listed(together) == "unstable:");
  CHECK(has(finding_of(together, kind::unstable).evidence, "4 bricks are slow at the same moments"));
  CHECK(listed(slow_at(8)) == "unstable:A unstable:B unstable:C");
  together.timeline = {};
  CHECK(listed(together) == "unstable:");
}

TEST_CASE("compilation is reported when it outweighs execution") {
  const bp::analysis_options no_hotspots{.hotspot_share = 2};
  const bp::profile slow = decoder().call("Jit", 60 * ms, "compile").done();
  CHECK(listed(slow, no_hotspots) == "compilation:Jit");
  CHECK(finding_of(slow, kind::compilation).evidence ==
        "Compilation took 60.0 ms, and everything else 40.0 ms.");
  CHECK(listed(decoder().call("Jit", 5 * ms, "compile").done()).empty());
}

TEST_CASE("the roofline places bricks, and judges them only against given peaks") {
  bp::profile run = decoder().done();
  const auto declare = [&](std::string_view name, double flops, std::uint64_t bytes) {
    row(run, name).flops = flops;
    row(run, name).bytes_in = bytes;
  };
  declare("Attention", 9e8, 10'000'000);
  declare("Ffn", 1e7, 20'000'000);
  declare("Head", 0, 20'000'000);

  const bp::analysis blind = bp::analyze(run);
  REQUIRE(blind.roofline.size() == 2);
  CHECK(blind.roofline[0].flops_per_byte == 90);
  CHECK(blind.roofline[0].gigaflops_per_second == 90);
  CHECK(blind.roofline[0].bound_by == bp::bottleneck::unknown);
  CHECK_FALSE(blind.roofline[0].roof_rate);
  CHECK(blind.findings.empty());

  const bp::analysis_options machine{.peaks = {100, 10}};
  const bp::analysis answer = bp::analyze(run, machine);
  CHECK(answer.roofline[0].bound_by == bp::bottleneck::compute);
  CHECK(answer.roofline[1].bound_by == bp::bottleneck::memory);
  CHECK(*answer.roofline[1].roof_rate == Approx(0.2));
  CHECK(listed(run, machine) == "below_roofline:Ffn");
  CHECK(*answer.findings[0].saving_ns == Approx(8e6));
}

TEST_CASE("findings are ranked by their saving, and few of each kind are kept") {
  workload run;
  for (int call = 0; call < 10; ++call) {
    for (std::uint64_t brick = 1; brick <= 5; ++brick) {
      run.call(std::to_string(brick), call == 0 ? 2 * ms + brick * 100 * us : 100 * us);
    }
  }
  CHECK(listed(run.done()) == "slow_first_call:5 slow_first_call:4 slow_first_call:3");
  CHECK(listed(run.done(), {.most_per_kind = 1}) == "slow_first_call:5");
}

}  // namespace analysis_tests::findings
