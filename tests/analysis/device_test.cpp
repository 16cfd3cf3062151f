#include <algorithm>
#include <array>
#include <random>

#include "workload.hpp"

namespace analysis_tests::device {

using enum bp::event_kind;

/// 100 rounds of 1 ms. Each runs two kernels of `compute / 2`, and `other` for `length` from `start`.
bp::profile rounds(std::uint64_t compute, bp::event_kind other, std::uint64_t start, std::uint64_t length) {
  workload run;
  for (std::uint64_t at = 0; at < 100 * ms; at += ms) {
    run.add(kernel, "A", at, compute / 2).add(kernel, "B", at + compute / 2, compute / 2);
    run.add(other, "Other", at + start, length);
  }
  return run.done();
}

TEST_CASE("device times equal those counted nanosecond by nanosecond, in any order of events") {
  std::mt19937 random{7};
  for (int trial = 0; trial < 50; ++trial) {
    bp::profile run;
    std::array<unsigned, 256> running{};
    std::uint64_t first = 256;
    std::uint64_t last = 0;
    for (int events = 0; events < 20; ++events) {
      const auto what = static_cast<unsigned>(random() % 4);
      bp::event& each = run.timeline.events.emplace_back();
      each.kind = std::array{kernel, collective, transfer, device_other}[what];
      each.start = random() % 200;
      each.duration = random() % 30;
      for (auto at = each.start; at < each.end(); ++at) running[at] |= 1U << what;
      first = std::min(first, each.start);
      last = std::max(last, each.end());
    }
    run.timeline.events.emplace_back().duration = 1000;  // A host scope, which does not count.
    const auto counted = [&](unsigned all_of, unsigned none_of = 0) {
      const auto matches = [&](unsigned bits) {
        return bits != 0 && (bits & all_of) == all_of && (bits & none_of) == 0;
      };
      return static_cast<std::uint64_t>(std::count_if(running.begin(), running.end(), matches));
    };
    const bp::device_summary summary = bp::summarize_device(run).value();
    CHECK(summary.span_ns == last - first);
    CHECK(summary.busy_ns == counted(0));
    CHECK(summary.idle_ns == last - first - counted(0));
    CHECK(summary.compute_ns == counted(1));
    CHECK(summary.communication_ns == counted(2));
    CHECK(summary.overlap_ns == counted(3));
    CHECK(summary.transfer_ns == counted(4));
    CHECK(summary.stall_ns == counted(4, 3));
  }
}

TEST_CASE("without device events there is no summary, and without collectives no ratio") {
  CHECK_FALSE(bp::summarize_device(decoder().done()));
  const bp::device_summary summary = bp::summarize_device(rounds(ms, transfer, 0, 250 * us)).value();
  CHECK_FALSE(summary.compute_to_communication());
  CHECK_FALSE(summary.overlap_share());
  CHECK(summary.transfer_share() == 0.25);
}

TEST_CASE("copies and collectives that kernels hide are healthy") {
  for (const bp::event_kind hidden : {transfer, collective}) {
    const bp::profile run = rounds(ms, hidden, 0, 400 * us);
    CHECK(bp::analyze(run).verdict.bound_by == bp::run_limit::compute);
    CHECK(listed(run).empty());
  }
}

TEST_CASE("a device that waits for copies is bound by transfers") {
  const bp::profile run = rounds(300 * us, transfer, 200 * us, 800 * us);
  CHECK(bp::analyze(run).verdict.bound_by == bp::run_limit::transfers);
  const bp::finding found = finding_of(run, kind::transfer_stall);
  CHECK(found.saving_ns == 70e6);
  CHECK(found.severity == bp::finding_severity::critical);
  CHECK(found.evidence == "The device did nothing but copy for 70.0 ms (70.0%).");
}

TEST_CASE("a device that waits for collectives is bound by communication") {
  const bp::profile run = rounds(400 * us, collective, 200 * us, 800 * us);
  const bp::analysis answer = bp::analyze(run);
  CHECK(answer.verdict.bound_by == bp::run_limit::communication);
  CHECK(answer.verdict.evidence ==
        "The device was busy 100 ms (100.0%) and idle 0 ns (0.0%). Kernels ran 40.0 ms (40.0%), "
        "collectives 80.0 ms (80.0%). Compute is 0.500 times communication, and overlaps 25.0% of it.");
  CHECK(finding_of(run, kind::exposed_communication).saving_ns == 60e6);
}

TEST_CASE("a device that idles or only waits is bound by the host") {
  const bp::profile run = rounds(100 * us, device_other, 500 * us, 500 * us);
  CHECK(bp::analyze(run).verdict.bound_by == bp::run_limit::host_dispatch);
  CHECK(finding_of(run, kind::device_idle).saving_ns == 90e6);
}

TEST_CASE("a host that waits for a busy device is no hotspot") {
  workload run;
  run.call("Launch", ms).call("Synchronize", 99 * ms);
  run.add(kernel, "Gemm", 0, 90 * ms).add(kernel, "Add", 90 * ms, 10 * ms);
  CHECK(listed(run.done()) == "hotspot:Gemm");
}

TEST_CASE("devices that take turns are each idle, though their union never is") {
  workload turns;
  for (std::uint64_t turn = 0; turn < 16; ++turn)
    turns.at(1, static_cast<std::uint16_t>(turn % 4)).add(kernel, "Gemm", turn * 100, 100);
  const bp::analysis answer = bp::analyze(turns.done());
  CHECK(answer.device.value().idle_ns == 0);
  REQUIRE(answer.devices.size() == 4);
  CHECK(answer.devices[3].device == 3);
  CHECK(answer.devices[3].span_ns == 1300);
  CHECK(answer.devices[3].busy_ns == 400);
  CHECK(answer.verdict.bound_by == bp::run_limit::host_dispatch);
}

TEST_CASE("one device's compute does not hide another's communication") {
  workload run;
  run.at(1, 0).add(kernel, "Gemm", 0, 30).add(collective, "Send", 30, 70);
  run.at(1, 1).add(collective, "Send", 0, 70).add(kernel, "Gemm", 70, 30);
  CHECK(bp::analyze(run.done()).verdict.bound_by == bp::run_limit::communication);
  CHECK(finding_of(run.done(), kind::exposed_communication).saving_ns == 70);
}

TEST_CASE("a device that is barely used does not make a busy one idle") {
  workload run;
  run.at(1, 0).add(kernel, "Gemm", 0, 1000).at(1, 1).add(kernel, "Fill", 0, 1).add(kernel, "Fill", 2000, 1);
  CHECK(bp::analyze(run.done()).verdict.bound_by == bp::run_limit::compute);
}

TEST_CASE("a kernel that runs on two devices at once is saved once") {
  workload run;
  for (const std::uint32_t process : {1U, 2U})
    run.at(process).add(kernel, "Attention", 0, 60).add(kernel, "B", 60, 20).add(kernel, "C", 80, 20);
  CHECK(finding_of(run.done(), kind::hotspot).saving_ns == 60);
}

TEST_CASE("device totals without a timeline give a verdict that says so") {
  bp::profile run = rounds(300 * us, transfer, 300 * us, 700 * us);
  run.timeline = {};
  row(run, "Other").category = "Transfer";
  const bp::analysis answer = bp::analyze(run);
  CHECK_FALSE(answer.device);
  CHECK(answer.verdict.bound_by == bp::run_limit::transfers);
  CHECK(has(answer.verdict.evidence, "no timeline"));
}

TEST_CASE("on the host the categories decide the verdict, and the options name them") {
  const bp::profile run = decoder([](workload& w, int) { w.call("Send", 600 * us, "network"); }).done();
  CHECK(bp::analyze(run).verdict.bound_by == bp::run_limit::unknown);
  CHECK(bp::analyze(run, {.transfer_categories = {"Network"}}).verdict.bound_by == bp::run_limit::transfers);
  const bp::analysis_options options{.communication_categories = {"network"}};
  CHECK(bp::analyze(run, options).verdict.bound_by == bp::run_limit::communication);
  CHECK(finding_of(run, kind::exposed_communication, options).saving_ns == 60e6);
}

TEST_CASE("no time, or a stopped clock, gives no verdict and no finding") {
  bp::profile stopped = decoder([](workload& w, int) { w.call("Slow", ms); }).done();
  stopped.clock_stopped = true;
  for (const bp::profile& run :
       {bp::profile{}, stopped, workload{}.call("A", 0).add(kernel, "K", 0, 0).done()}) {
    CHECK(bp::analyze(run).verdict.bound_by == bp::run_limit::unknown);
    CHECK_FALSE(bp::analyze(run).verdict.evidence.empty());
    CHECK(listed(run).empty());
  }
}

}  // namespace analysis_tests::device
