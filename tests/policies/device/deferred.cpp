#include <thread>

#include <brickprof/conformance/device.hpp>

#include "session/common.hpp"

namespace session_test::device_test {

using bp::device::resolve;
using way = bp::transfer_direction;

/// The host takes `call_ns` to enqueue an operation of `device_ns`, which is queued at the call's start.
template <class Profiler, class Name>
void launch(Profiler& prof, simulated::stream& on, const Name& name, std::uint64_t call_ns,
            std::uint64_t device_ns, bp::device_op op = bp::kernel()) {
  BRICKPROF_DEVICE_SCOPE(prof, name, &on, op);
  on.enqueue(device_ns);
  pass(prof, call_ns);
}

lines device_events(bp::profile result) {
  std::erase_if(result.timeline.events, [](const bp::event& each) { return !on_device(each.kind); });
  return events(result);
}

TEST_CASE_METHOD(rig<stepped>, "device work is recorded from a duration measured elsewhere") {
  run(prof, a, 1000);
  BRICKPROF_RECORD(prof, a, 300ns, bp::kernel({.device = 1, .stream = 7}));
  BRICKPROF_RECORD(prof, "Upload", 200ns, bp::transfer(way::host_to_device, 4000));
  BRICKPROF_RECORD(prof, "AllReduce", 100ns, bp::collective(64, {.stream = 2}));
  BRICKPROF_RECORD(prof, "Empty", 0ns, bp::transfer(way::device_to_host, 0));
  const bp::device_ticket ticket = prof.launch(b, bp::kernel());
  pass(prof, 1);
  std::thread{[&] { prof.complete(ticket, 50ns); }}.join();

  const bp::profile result = snapshot(prof);
  REQUIRE(events(result) == lines{"A 0+1000", "A 700+300", "Upload 800+200", "AllReduce 900+100", "B 1000+50",
                                  "B 1000+0", "Empty 1000+0"});
  const auto& all = result.timeline.events;
  CHECK((all[1].kind == bp::event_kind::kernel && all[1].device == 1 && all[1].stream == 7));
  CHECK((all[2].direction == way::host_to_device && all[2].amount == 4000));
  CHECK((all[3].kind == bp::event_kind::collective && all[3].amount == 64 && all[3].stream == 2));
  CHECK((all[5].kind == bp::event_kind::launch && all[5].flow != 0 && all[5].flow == all[4].flow));
  CHECK(stats(result, "A").total_ns == 1000);
  CHECK(stats(result, "A").device.total_ns == 300);
  CHECK(stats(result, "Upload").count == 0);
  CHECK(stats(result, "Upload").device.bytes_in == 4000);
  CHECK(result.self_ns() == 1000);
}

TEST_CASE_METHOD(rig<stepped>, "deferred operations keep their own times, on the host's clock") {
  const std::uint64_t offset = GENERATE(std::uint64_t{0}, std::uint64_t{1} << 60U, -std::uint64_t{500});
  clock.set(1000);
  simulated::stream compute{&clock, offset};
  simulated::stream copy{&clock, offset};
  launch(prof, compute, a, 5, 100);
  launch(prof, compute, a, 5, 30);
  launch(prof, copy, "Upload", 5, 20, bp::transfer(way::host_to_device, 8, {.stream = 1}));
  pass(prof, 85);
  BRICKPROF_STEP(prof);
  CHECK(compute.held == 1);  // The step waited for nothing.
  CHECK(copy.held == 0);
  CHECK(lost(snapshot(prof), "when the device is done") == 1);

  compute.per_poll = 10;
  REQUIRE(prof.flush());
  CHECK(compute.held == 0);
  const bp::profile result = snapshot(prof);
  CHECK(device_events(result) == lines{"A 0+100", "Upload 10+20", "A 100+30"});
  CHECK(stats(result, "A").total_ns == 10);
  CHECK(stats(result, "A").device.total_ns == 130);
  CHECK(stats(result, "A").device.min_ns == 30);
  CHECK(result.losses.empty());
}

TEST_CASE_METHOD(rig<stepped>, "the mapping learns from the tightest launch, and follows drift") {
  simulated::stream queue{&clock, 1'000'000};
  {
    BRICKPROF_DEVICE_SCOPE(prof, a, &queue);
    pass(prof, 40);  // Alone, this one would be drawn 40 ns early.
    queue.enqueue(10);
  }
  launch(prof, queue, b, 0, 10);
  for (const int drift : {-300, 700}) {
    pass(prof, 1000);
    BRICKPROF_STEP(prof);
    queue.offset += static_cast<std::uint64_t>(drift);
    launch(prof, queue, c, 0, 10);
  }
  pass(prof, 10);
  CHECK(device_events(snapshot(prof)) == lines{"A 40+10", "B 50+10", "C 1040+10", "C 2040+10"});
}

TEST_CASE_METHOD(rig<lone>, "at_once waits after the host's time has ended") {
  simulated::stream queue{&clock, 77, 1};
  launch(prof, queue, a, 5, 100);
  CHECK(queue.held == 0);
  CHECK(events(snapshot(prof)) == lines{"A 0+100", "A 0+5", "A 0+0"});
}

TEST_CASE("at_flush leaves steps alone, and makes room rather than drop") {
  const auto prof = std::make_unique<manual_profiler<gpu<resolve::at_flush>>>();
  simulated::stream queue{&prof->get<bp::clock::manual>()};
  for (int step = 1; step <= 5; ++step) {
    launch(*prof, queue, a, 5, 10);
    pass(*prof, 5);
    BRICKPROF_STEP(*prof);
    CHECK(queue.held == (step < 5 ? step : 1));
  }
  prof->get<gpu<resolve::at_flush>>().on_flush(*prof);
  CHECK(queue.held == 0);
}

TEST_CASE_METHOD(rig<stepped>, "a device that hangs loses counted operations, and does not hang a flush") {
  simulated::stream queue{&clock};
  for (int count = 0; count < 7; ++count) launch(prof, queue, a, 1, 1000);
  CHECK(queue.held == 4);
  prof.get<gpu<resolve::at_step>>().set_patience(2ms);
  CHECK(prof.flush());
  CHECK(lost(snapshot(prof), "raise Pending") == 3);
  CHECK(lost(snapshot(prof), "when the device is done") == 4);
  CHECK(stats(snapshot(prof), "A").count == 7);

  SECTION("they are recorded if it recovers") {
    pass(prof, 7000);
    CHECK(stats(snapshot(prof), "A").device.count == 4);
  }
  SECTION("a reset forgets them") {
    prof.reset();
    CHECK(snapshot(prof).losses.empty());
  }
  SECTION("the profiler's end releases them") { owner.reset(); }
  CHECK(queue.held == 0);
}

TEST_CASE_METHOD(rig<stepped>, "a timer's failure is unavailable with its reason, not zero") {
  simulated::stream queue{&clock};
  const bool at_begin = GENERATE(true, false);
  (at_begin ? queue.refuses : queue.faults) = true;
  launch(prof, queue, a, 5, 1);
  launch(prof, queue, a, 5, 1);
  const bp::profile result = snapshot(prof);
  CHECK(result.unavailable.at("simulated time") == (at_begin ? "no driver" : "the device is lost"));
  CHECK(lost(result, "unavailable") == 2);
  CHECK(stats(result, "A").total_ns == 10);
  CHECK(stats(result, "A").device.count == 0);
  CHECK(queue.held == 0);
}

TEST_CASE_METHOD(rig<stepped>, "threads launch while another resolves") {
  simulated::stream queues[]{{&clock}, {&clock}, {&clock}};
  std::vector<std::thread> threads;
  for (simulated::stream& queue : queues) {
    threads.emplace_back([&] {
      for (int count = 0; count < 2000; ++count) launch(prof, queue, a, 3, 2);
    });
  }
  for (int count = 0; count < 2000; ++count) BRICKPROF_STEP(prof);
  for (std::thread& thread : threads) thread.join();
  const bp::profile result = snapshot(prof);
  CHECK(stats(result, "A").device.count == 6000);
  CHECK(stats(result, "A").device.total_ns == 12'000);
}

TEST_CASE_METHOD(rig<stepped>, "a session's profile has the operations of its own steps") {
  simulated::stream queue{&clock};
  auto session = session_on(prof, {.schedule = {.warm_up = 1, .record = 1}});
  launch(prof, queue, a, 1, 100);
  BRICKPROF_STEP(prof);
  queue.per_poll = 10;
  launch(prof, queue, b, 1, 100);
  BRICKPROF_STEP(prof);
  CHECK(device_events(session.history().at(0)) == lines{"B 100+100"});
}

TEST_CASE_METHOD(rig<stepped>, "off, a device scope evaluates nothing and has no marks") {
  int evaluated = 0;
  const auto queue = [&]() -> simulated::stream* { return ++evaluated, nullptr; };
  prof.disable();
  BRICKPROF_DEVICE_SCOPE_AS(paused, prof, a, queue());
  off nothing;
  BRICKPROF_DEVICE_SCOPE_AS(gone, nothing, a, queue(), bp::kernel({.stream = ++evaluated}));
  STATIC_REQUIRE((std::is_empty_v<decltype(gone)> && std::is_trivial_v<decltype(gone)>));
  bp::device_scope spelled_out{nothing, "A", nullptr};
  CHECK(BRICKPROF_DEVICE_MARKS(paused) == nullptr);
  CHECK(BRICKPROF_DEVICE_MARKS(gone) == nullptr);
  CHECK(spelled_out.marks() == nullptr);
  CHECK(evaluated == 0);
}

TEST_CASE_METHOD(rig<stepped>, "write a timeline for the trace processor", "[.trace]") {
  auto session = session_on(prof, {.output = "devices.trace.json,devices.pftrace"});
  simulated::stream compute{&clock, 5};
  simulated::stream copy{&clock, 5};
  BRICKPROF_NAME_THREAD(prof, "host");
  pass(prof, 1000);
  launch(prof, copy, "Upload", 1000, 4000, bp::transfer(way::host_to_device, 8000, {.stream = 1}));
  launch(prof, compute, "Gemm", 1000, 10'000);
  clock.advance(60ms);
  session.poll();  // The launches are streamed before their operations are known.
  // This one starts at the very time of its launch, and is streamed with it.
  launch(prof, copy, "AllReduce", 1000, 2000, bp::collective(512, {.device = 1}));
  copy.per_poll = 1000;
  REQUIRE(session.stop());
}

/// Keeps one start and end for all of a stream's operations.
struct sharing_timer : simulated::timer {
  static bp::status read(const marks& op, bp::device_times& times) noexcept {
    times = op.on->last;
    return {};
  }
};

TEST_CASE("the conformance suite passes a sound timer and names a broken one's fault") {
  bp::clock::manual clock;
  simulated::stream queue{&clock, 12345, 1'000'000};
  const auto enqueue = [&](simulated::timer::marks& /*marks*/) {
    queue.enqueue(1'000'000);
    clock.advance(200us);
  };
  const auto now = [&] { return clock.now(); };
  using bp::conformance::check_device_timer;
  CHECK(check_device_timer<simulated::timer>(&queue, enqueue, now).message().empty());
  CHECK(has(check_device_timer<sharing_timer>(&queue, enqueue, now).message(), "its own start and end"));
  queue.refuses = true;
  CHECK(check_device_timer<simulated::timer>(&queue, enqueue, now).message() ==
        "begin succeeds: no driver\n");
  CHECK(queue.held == 0);
}

}  // namespace session_test::device_test
