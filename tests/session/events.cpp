#include <bit>
#include <coroutine>
#include <limits>
#include <thread>

#include "session/common.hpp"

namespace session_test::events_test {

/// "key=value" for each argument of an event.
lines arguments(const bp::profile& result, std::size_t index) {
  lines found;
  for (const bp::argument& each : result.timeline.arguments_of(result.timeline.events.at(index))) {
    std::string value = each.text;
    switch (each.type) {
      case bp::value_type::signed_integer:
        value = std::to_string(static_cast<std::int64_t>(each.bits));
        break;
      case bp::value_type::unsigned_integer: value = std::to_string(each.bits) + "u"; break;
      case bp::value_type::real: value = std::to_string(std::bit_cast<double>(each.bits)); break;
      case bp::value_type::boolean: value = each.bits != 0 ? "true" : "false"; break;
      case bp::value_type::text: break;
    }
    found.push_back(each.key + "=" + value);
  }
  return found;
}

TEST_CASE_METHOD(rig<stepped>, "an instant has a reach and arguments, and is no brick") {
  BRICKPROF_INSTANT(prof, "Mine");
  pass(prof, 5);
  BRICKPROF_INSTANT(prof, "Ours", bp::instant_reach::process);
  pass(prof, 5);
  BRICKPROF_TAG(prof, "layer", 3);
  BRICKPROF_INSTANT(prof, "All", bp::instant_reach::global, {{"why", "evicted"}});
  const bp::profile result = snapshot(prof);
  REQUIRE(events(result) == lines{"Mine 0+0", "Ours 5+0", "All 10+0"});
  CHECK(result.timeline.events[0].kind == bp::event_kind::instant);
  CHECK(result.timeline.events[0].reach == bp::instant_reach::thread);
  CHECK(result.timeline.events[1].reach == bp::instant_reach::process);
  CHECK(result.timeline.events[2].reach == bp::instant_reach::global);
  CHECK(arguments(result, 2) == lines{"why=evicted", "layer=3"});
  CHECK(result.bricks.empty());
}

TEST_CASE_METHOD(rig<stepped>, "counters and metrics have statistics apart from durations") {
  run(prof, a, 100);
  BRICKPROF_METRIC(prof, "A", 2, "tokens");
  pass(prof, 1);
  std::thread{[&] { BRICKPROF_METRIC(prof, "A", -4.0, "tokens"); }}.join();
  BRICKPROF_METRIC(prof, "A", std::numeric_limits<double>::quiet_NaN(), "tokens");
  BRICKPROF_COUNTER(prof, "Queue", 7U, "requests");
  pass(prof, 1);
  BRICKPROF_COUNTER(prof, "Queue", 0, "requests");
  const bp::profile result = snapshot(prof);

  CHECK(result.bricks.size() == 1);
  CHECK(stats(result, "A").count == 1);
  CHECK(stats(result, "A").total_ns == 100);
  REQUIRE(result.metrics.size() == 2);
  const bp::metric_stats& metric = *result.find_metric("A");
  CHECK(metric.unit == "tokens");
  CHECK(std::array{metric.min, metric.max, metric.last, metric.mean(), metric.stddev()} ==
        std::array{-4.0, 2.0, -4.0, -1.0, 3.0});
  CHECK(lost(result, "finite") == 1);
  CHECK(result.find_metric("Queue")->sum == 7);
  REQUIRE(events(result) == lines{"A 0+100", "Queue 101+0", "Queue 102+0"});
  CHECK(result.timeline.events[1].value == 7);
  CHECK(result.timeline.events[2].value == 0);
  CHECK(result.timeline.label_of(result.timeline.events[2]).unit == "requests");
}

TEST_CASE_METHOD(rig<stepped>, "names of threads and of the process outlive a pause and a reset") {
  prof.disable();
  BRICKPROF_NAME_PROCESS(prof, "engine");
  BRICKPROF_NAME_THREAD(prof, std::string{"main"});
  prof.enable();
  prof.reset();
  std::thread{[&] {
    BRICKPROF_NAME_THREAD(prof, std::string(62, 'w') + "é");
    run(prof, b, 7);
  }}.join();
  const bp::profile result = snapshot(prof);
  CHECK(result.processes.at(0).name == "engine");
  REQUIRE(result.threads.size() == 2);
  CHECK(result.threads[0].name == "main");
  CHECK(result.threads[1].name == std::string(62, 'w'));
  CHECK(stats(result.threads[1], "B").total_ns == 7);
}

TEST_CASE_METHOD(rig<stepped>, "arguments keep their types and stay on their own scope") {
  {
    BRICKPROF_SCOPE_AS(outer, prof, a);
    BRICKPROF_ANNOTATE(outer, bp::arg("rows", -3), bp::arg("bytes", UINT64_MAX));
    {
      BRICKPROF_SCOPE_AS(inner, prof, b);
      BRICKPROF_ANNOTATE(inner, bp::arg(std::string{"kernel"}, std::string{"avx2"}));
      BRICKPROF_ANNOTATE(outer, bp::arg("scale", 0.5F), bp::arg("causal", true));
      pass(prof, 1);
      BRICKPROF_NEXT(inner, c);
      pass(prof, 1);
    }
  }
  const bp::profile result = snapshot(prof);
  REQUIRE(events(result) == lines{"A 0+2", "B 0+1", "C 1+1"});
  CHECK(arguments(result, 0) ==
        lines{"rows=-3", "bytes=18446744073709551615u", "scale=0.500000", "causal=true"});
  CHECK(arguments(result, 1) == lines{"kernel=avx2"});
  CHECK(arguments(result, 2).empty());
}

TEST_CASE_METHOD(rig<stepped>, "arguments beyond the limit are counted") {
  {
    BRICKPROF_SCOPE_AS(op, prof, a);
    for (int key = 0; key < 20; ++key) op.annotate(bp::arg(std::to_string(key), key));
  }
  const bp::profile result = snapshot(prof);
  CHECK(arguments(result, 0).size() == 16);
  CHECK(lost(result, "fewer") == 4);
}

TEST_CASE_METHOD(rig<stepped>, "a span moves to another thread, overlaps scopes and has no self time") {
  BRICKPROF_SPAN(request, prof, "Request");
  run(prof, a, 10);
  std::chrono::nanoseconds length{};
  std::thread{[&, moved = std::move(request)]() mutable {
    BRICKPROF_SCOPE(prof, b);
    pass(prof, 20);
    length = moved.stop({.elements = 4}, {{"id", 9}});
    pass(prof, 1);
  }}.join();
  const bp::profile result = snapshot(prof);
  CHECK(length == 30ns);
  REQUIRE(events(result) == lines{"Request 0+30", "A 0+10", "B 10+21"});
  CHECK(arguments(result, 0) == lines{"id=9", "elements=4u"});
  CHECK(stats(result, "Request").count == 1);
  CHECK(stats(result, "Request").elements == 4);
  CHECK(stats(result, "Request").self_ns == 0);
  CHECK(stats(result, "B").self_ns == 21);
}

struct task {
  struct promise_type {
    task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::abort(); }
  };
  std::coroutine_handle<> handle;
};

task serve(stepped& prof) {
  BRICKPROF_SPAN(request, prof, "Request");
  run(prof, a, 10);
  co_await std::suspend_always{};
  run(prof, b, 20);
}

TEST_CASE_METHOD(rig<stepped>, "a span lasts across a coroutine's suspension") {
  const task resumed = serve(prof);
  const task cancelled = serve(prof);
  run(prof, c, 100);
  std::thread{[&] { resumed.handle.resume(); }}.join();
  pass(prof, 1);
  cancelled.handle.destroy();
  const bp::profile result = snapshot(prof);
  CHECK(events(result) ==
        lines{"Request 0+140", "A 0+10", "Request 10+131", "A 10+10", "C 20+100", "B 120+20"});
  CHECK(result.self_ns() == 140);
  CHECK(stats(result.threads.at(0), "A").count == 2);
  CHECK(stats(result.threads.at(1), "B").count == 1);
}

TEST_CASE_METHOD(rig<stepped>, "a span is started and stopped by name") {
  CHECK(!prof.stop_span("Load"));
  CHECK(prof.start_span("Load"));
  pass(prof, 10);
  CHECK(!prof.start_span("Load"));
  prof.disable();
  pass(prof, 5);
  std::thread{[&] { BRICKPROF_STOP_SPAN(prof, std::string{"Load"}, {.bytes_in = 64}); }}.join();
  prof.enable();
  CHECK(!prof.stop_span("Load"));
  CHECK(events(snapshot(prof)) == lines{"Load 0+15"});
  CHECK(stats(snapshot(prof), "Load").bytes_in == 64);

  BRICKPROF_START_SPAN(prof, a);
  BRICKPROF_SPAN(moving, prof, b);
  prof.reset();
  CHECK(!prof.stop_span(a));
  BRICKPROF_STOP(moving);
  CHECK(snapshot(prof).bricks.empty());
}

TEST_CASE_METHOD(rig<stepped>, "of threads that start or stop one name at once, one succeeds") {
  std::atomic<std::uint64_t> started = 0;
  std::atomic<std::uint64_t> stopped = 0;
  const auto contend = [&] {
    for (int round = 0; round < 20'000; ++round) {
      started += prof.start_span(a) ? 1 : 0;
      stopped += prof.stop_span(a) ? 1 : 0;
    }
  };
  std::thread other{contend};
  contend();
  other.join();
  CHECK(started == stopped);
  CHECK(stats(snapshot(prof), "A").count == stopped);
}

TEST_CASE_METHOD(rig<stepped>, "spans whose names find no room do not stand for one another") {
  for (int name = 0; name < 512; ++name) run(prof, std::to_string(name), 0);
  CHECK(!prof.start_span("One"));
  CHECK(!prof.stop_span("Another"));
  CHECK(lost(snapshot(prof), "raise dynamic_names") == 1);
}

TEST_CASE_METHOD(rig<stepped>, "a minimum duration keeps short bricks off the timeline only") {
  prof.set_minimum_event(10ns);
  {
    BRICKPROF_SCOPE(prof, a);
    {
      BRICKPROF_SCOPE_AS(brief, prof, b);
      brief.annotate(bp::arg("lost", 1));
      pass(prof, 9);
    }
    run(prof, b, 10);
    BRICKPROF_RECORD(prof, c, 9ns);
    BRICKPROF_INSTANT(prof, "Mark");
  }
  const bp::profile result = snapshot(prof);
  CHECK(events(result) == lines{"A 0+19", "B 9+10", "Mark 19+0"});
  CHECK(result.timeline.arguments.empty());
  CHECK(stats(result, "A").self_ns == 0);
  CHECK(stats(result, "B").total_ns == 19);
  CHECK(stats(result, "C").count == 1);
  CHECK(result.losses.empty());
}

}  // namespace session_test::events_test
