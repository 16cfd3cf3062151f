#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "core/common.hpp"

namespace core_test::storage {

TEST_CASE("quantiles are within 2% of the nearest rank") {
  std::mt19937_64 random{7};
  for (const std::size_t size : {1U, 2U, 10U, 100U, 5000U}) {
    full prof;
    std::vector<std::uint64_t> samples(size);
    for (std::uint64_t& ns : samples) {
      ns = random() >> (20 + random() % 44);
      run(prof, a, ns);
    }
    std::sort(samples.begin(), samples.end());
    const bp::brick_stats seen = stats(bp::snapshot(prof), "A");
    CHECK(seen.durations.count() == size);
    for (const std::size_t percent : {0U, 7U, 50U, 95U, 99U, 100U}) {
      const auto exact =
          static_cast<double>(samples[std::max<std::size_t>((percent * size + 99) / 100, 1) - 1]);
      CHECK(std::abs(seen.quantile_ns(static_cast<double>(percent) / 100).value() - exact) <= 0.02 * exact);
    }
    CHECK_FALSE(seen.quantile_ns(1.5));
  }
}

TEST_CASE("the deviation of long, nearly equal calls is exact") {
  full prof;
  for (std::uint64_t call = 0; call < 1000; ++call) run(prof, a, 3'600'000'000'000 + 2 * (call % 2));
  CHECK(stats(bp::snapshot(prof), "A").stddev_ns() == Approx(1.0));
}

/// Its nanoseconds are rounded.
struct thirds : bp::clock::manual {
  static constexpr std::uint64_t ticks_per_second() noexcept { return 3'000'000'000; }
};

TEST_CASE("an interval's deviation is right after a slow first call") {
  for (const std::uint64_t first : {3'000'000'001ULL, 10'800'000'000'001ULL}) {
    bp::profiler<list, thirds, bp::storage::basic_by_tag<4, "phase">> prof;
    BRICKPROF_TAG(prof, "phase", "decode");
    const auto call = [&](std::uint64_t ticks) {
      BRICKPROF_SCOPE(prof, a);
      prof.get<thirds>().advance(ticks);
    };
    call(first);
    prof.metric("size", 1e9);
    std::vector<bp::profile> earlier;
    for (int round = 0; round < 3; ++round) {
      earlier.push_back(bp::snapshot(prof));
      for (std::uint64_t turn = 0; turn < 20'000; ++turn) {
        call(3000 + turn % 2 * 60);
        prof.metric("size", 1000 + turn % 2 * 20);
      }
    }
    for (const bp::profile& each : earlier) {
      const bp::profile interval = bp::snapshot(prof) - each;
      CHECK(stats(interval, "A").stddev_ns() == Approx(10));
      CHECK(stats(interval.threads.at(0), "A").stddev_ns() == Approx(10));
      CHECK(stats(interval.tag_groups.at(0), "A").stddev_ns() == Approx(10));
      CHECK(interval.metrics.at(0).stddev() == Approx(10).epsilon(0.02));
    }
  }
}

TEST_CASE("squares that overflow 64 bits keep the deviation exact") {
  full prof;
  for (std::uint64_t call = 0; call < 100; ++call) run(prof, a, 4'000'000'000 + 2 * (call % 2));
  CHECK(stats(bp::snapshot(prof), "A").stddev_ns() == 1.0);
}

/// Builds on a shipped shard, and must not be bypassed by that one's fast path.
struct counting_totals : bp::storage::totals {
  template <bp::configuration Config>
  struct shard : totals::shard<Config> {
    void record(const bp::sample& call) noexcept {
      bp::sample doubled = call;
      doubled.self *= 2;
      totals::shard<Config>::record(doubled);
    }
  };
};

TEST_CASE("a shard derived from a shipped one sees every call") {
  manual_profiler<counting_totals> prof;
  for (int call = 0; call < 5; ++call) run(prof, a, 10);
  CHECK(stats(bp::snapshot(prof), "A").self_ns == 100);
}

/// "role:key=number ..." for each event.
lines arguments(const bp::profile& result) {
  lines all;
  for (const bp::event& each : result.timeline.events) {
    std::string& line = all.emplace_back();
    for (const bp::argument& one : result.timeline.arguments_of(each)) {
      const char* const roles[]{"plain:", "tag:", "work:"};
      line += roles[static_cast<int>(one.role)] + one.key + "=" + std::to_string(one.bits) + " ";
      if (one.role == bp::argument_role::work) CHECK(one.type == bp::value_type::unsigned_integer);
    }
  }
  return all;
}

TEST_CASE("without totals, statistics come from the events that were kept, and say so") {
  manual_profiler<bp::storage::no_totals, bp::storage::ring<8>> prof;
  prof.set_bottleneck(b, bp::bottleneck::memory);
  const auto step = [&] {
    BRICKPROF_SCOPE(prof, a);
    pass(prof, 1);
    run(prof, b, 10);
  };
  for (int count = 0; count < 10; ++count) step();
  const bp::profile earlier = bp::snapshot(prof);
  for (const bp::profile& result : {earlier, bp::snapshot(prof, {.events = false})}) {
    CHECK(tree(result) == lines{"0 A 4 44 4", "1 B 4 40 40"});
    CHECK(stats(result, "B").bound_by == bp::bottleneck::memory);
    CHECK(lost(result, "ring") == 12);
    CHECK(result.warnings.at(0).find("derived from the events") != std::string::npos);
    CHECK(result.timeline.events.size() == (result.has_events ? 8 : 0));
  }
  step();
  prof.metric("load", 3);
  const bp::profile interval = bp::snapshot(prof) - earlier;
  CHECK(stats(interval, "A").total_ns == 11);
  CHECK(bp::snapshot(prof).metrics.at(0).sum == 3);
  prof.reset();
  prof.time(a, {.bytes_in = 64}, [] {});
  CHECK(arguments(bp::snapshot(prof)) == lines{"work:bytes_in=64 "});
}

TEST_CASE("full storages keep totals exact, and each says what to raise") {
  tiny prof;
  for (std::uint64_t layer = 0; layer < 3; ++layer) {
    BRICKPROF_TAG(prof, "layer", layer);
    run(prof, a, 100U << (4 * layer));
  }
  {
    BRICKPROF_SCOPE(prof, b);
    BRICKPROF_SCOPE(prof, c);
    run(prof, a, 1);
  }
  const bp::profile result = bp::snapshot(prof);
  CHECK(stats(result, "A").total_ns == 27'301);
  CHECK_FALSE(stats(result, "A").quantile_ns(0.5));
  CHECK(lost(result, "basic_histogram") == 4);
  CHECK(lost(result, "basic_call_tree") == 1);
  CHECK(lost(result, "basic_by_tag") == 1);
  CHECK(lost(result, "buffer") == 4);
  CHECK(events(result) == lines{"A 0+100", "A 100+1600"});
  prof.reset();
  run(prof, a, 1);
  CHECK(bp::snapshot(prof).losses.empty());
}

TEST_CASE("a ring keeps exactly the newest events, and never half of one") {
  full prof;
  for (int call = 0; call < 300; ++call) run(prof, a, 1);
  bp::profile result = bp::snapshot(prof);
  CHECK(result.timeline.events.size() == 256);
  CHECK(events(result).front() == "A 44+1");
  CHECK(lost(result, "ring") == 44);

  BRICKPROF_TAG(prof, "phase", "decode");
  BRICKPROF_TAG(prof, "layer", 5);
  for (int call = 0; call < 100; ++call) run(prof, b, 1);
  result = bp::snapshot(prof);
  CHECK(result.timeline.events.size() == 256 / 3);
  CHECK(result.timeline.arguments.size() == 2 * result.timeline.events.size());
  CHECK(lost(result, "ring") == 400 - 256 / 3);
  CHECK(lost(bp::snapshot(prof, {.events = false}), "ring") == 400 - 256 / 3);
}

template <bp::profiler_like Profiler>
void take_step(Profiler& prof, const char* key, std::uint64_t value, std::uint64_t ns) {
  BRICKPROF_TAG(prof, key, value);
  prof.begin_step();
  pass(prof, ns);
  prof.step();
}

TEST_CASE("steps have quantiles for each combination of tags, over threads and intervals") {
  full prof;
  for (std::uint64_t step = 1; step <= 100; ++step) take_step(prof, "phase", 0, step * 1000);
  std::thread{[&] { take_step(prof, "phase", 1, 9'000'000); }}.join();
  const bp::profile earlier = bp::snapshot(prof);
  const bp::timing& decode = earlier.tag_groups.at(0).steps;
  CHECK(decode.durations.count() == 100);
  for (const double fraction : {0.5, 0.95, 0.99})
    CHECK(decode.quantile_ns(fraction).value() == Approx(fraction * 100'000).epsilon(0.02));

  for (const std::uint64_t ns : {20U, 30U, 40U}) take_step(prof, "phase", 1, ns);
  const bp::profile later = bp::snapshot(prof);
  CHECK(later.tag_groups.at(1).steps.quantile_ns(0.5) == 30);
  CHECK(later.tag_groups.at(1).steps.quantile_ns(0.99).value() == Approx(9e6).epsilon(0.02));
  CHECK((later - earlier).tag_groups.at(0).steps.quantile_ns(0.99) == 40);

  prof.reset();
  take_step(prof, "phase", 1, 7);
  CHECK(bp::snapshot(prof).tag_groups.at(0).steps.durations.buckets == bp::distribution::bucket_map{{7, 1}});
}

TEST_CASE("steps that find no room have no quantiles by tag, and are counted") {
  tiny prof;  // 32 blocks.
  take_step(prof, "layer", 0, 5);
  for (std::uint64_t octave = 5; octave < 38; ++octave)
    take_step(prof, "layer", 1, std::uint64_t{1} << octave);
  take_step(prof, "layer", 0, 6);
  bp::profile result = bp::snapshot(prof);
  CHECK(result.tag_groups.at(0).steps.quantile_ns(1) == 6);
  CHECK(result.tag_groups.at(1).steps.count == 33);
  CHECK_FALSE(result.tag_groups.at(1).steps.quantile_ns(0.5));
  CHECK(lost(result, "basic_by_tag") == 2);

  prof.reset();
  for (const std::uint64_t layer : {0U, 1U}) take_step(prof, "layer", layer, 9);
  result = bp::snapshot(prof);
  CHECK(result.tag_groups.at(1).steps.quantile_ns(0.5) == 9);
  CHECK(lost(result, "basic_by_tag") == 0);
}

TEST_CASE("each kind of event tells its arguments, tags and work apart") {
  full prof;
  BRICKPROF_TAG(prof, "layer", 4);
  {
    BRICKPROF_SCOPE_AS(op, prof, a, {.elements = 1, .flops = 2});
    BRICKPROF_ANNOTATE(op, bp::arg("rows", 9));
    BRICKPROF_STOP(op, {.bytes_out = 3});
  }
  pass(prof, 10);
  prof.span(b).stop({.bytes_in = 5}, {{"layer", 6}});
  pass(prof, 10);
  prof.record(c, 1ns, {.flops = 7});
  pass(prof, 10);
  prof.begin_step();
  prof.step(8);
  pass(prof, 10);
  prof.record(c, 1ns, bp::kernel());
  pass(prof, 10);
  const bp::device_ticket ticket = prof.launch(c, bp::kernel());
  BRICKPROF_TAG(prof, "layer", 5);
  prof.complete(ticket, 60, 70);
  CHECK(arguments(bp::snapshot(prof)) ==
        lines{"plain:rows=9 tag:layer=4 work:elements=1 work:bytes_out=3 work:flops=2 ",
              "plain:layer=6 work:bytes_in=5 ", "tag:layer=4 work:flops=7 ", "tag:layer=4 ", "tag:layer=4 ",
              "tag:layer=4 ", ""});
}

TEST_CASE("work of any size comes back from a ring, under any tags") {
  std::mt19937_64 random{12};
  const std::uint64_t sizes[]{0, 0, 1, 77, (1U << 30U) - 1, 1U << 30U, UINT64_MAX};
  const std::string fields[]{"elements", "bytes_in", "bytes_out", "flops"};
  const std::string keys[]{"phase", "layer", "a key of more than 16 bytes"};
  full prof;
  lines expected;
  for (int call = 1; call <= 600; ++call) {
    std::string& line = expected.emplace_back();
    full::tag_type tags[3];
    for (std::size_t at = 0; at < 3; ++at) {
      if (random() % 2 == 0) continue;
      tags[at] = prof.tag(keys[at], call);
      line.insert(0, "tag:" + keys[at] + "=" + std::to_string(call) + " ");
    }
    std::uint64_t size[4];
    for (std::size_t at = 0; at < 4; ++at) {
      size[at] = sizes[random() % std::size(sizes)];
      if (size[at] != 0) line += "work:" + fields[at] + "=" + std::to_string(size[at]) + " ";
    }
    {
      BRICKPROF_SCOPE(prof, a, {size[0], size[1], size[2], size[3]});
      pass(prof, call % 50 == 0 ? std::uint64_t{1} << 33U : 1);
    }
    if (call % 30 != 0) continue;
    const bp::profile result = bp::snapshot(prof);
    const lines kept = arguments(result);
    REQUIRE(kept.size() + lost(result, "ring") == expected.size());
    REQUIRE(kept.size() >= 30);
    CHECK(std::equal(kept.rbegin(), kept.rend(), expected.rbegin()));
  }
}

TEST_CASE("an event may last longer than 32 bits of ticks") {
  full prof;
  run(prof, a, 5'000'000'000'000);
  run(prof, b, UINT32_MAX);
  CHECK(events(bp::snapshot(prof)) == lines{"A 0+5000000000000", "B 5000000000000+4294967295"});
}

TEST_CASE("a drain makes room only if it succeeds, and only for what it saw") {
  tiny prof;
  for (int call = 0; call < 3; ++call) run(prof, a, 1);
  CHECK_FALSE(bp::drain(prof, [](auto&) { return bp::status{bp::errc::write_failed}; }));
  int seen = 0;
  CHECK(bp::drain(prof, [&](auto& live) {
    run(prof, b, 1);
    live.for_each_event([&](const bp::event_view&) { ++seen; });
    CHECK(bp::drain(prof, [](auto&) { return bp::status{}; }).code() == bp::errc::wrong_state);
    return bp::status{};
  }));
  CHECK(seen == 3);
  for (int call = 0; call < 3; ++call) run(prof, c, 1);
  const bp::profile result = bp::snapshot(prof);
  CHECK(events(result) == lines{"B 3+1", "C 4+1", "C 5+1", "C 6+1"});
  CHECK(lost(result, "buffer") == 0);
  CHECK(stats(result, "A").count == 3);
}

TEST_CASE("a later snapshot less an earlier one is the interval, and adding them restores it") {
  full prof;
  BRICKPROF_TAG(prof, "phase", "decode");
  run(prof, a, 1'000'000);
  run(prof, b, 10);
  prof.step(5);
  const bp::profile earlier = bp::snapshot(prof);
  run(prof, a, 100);
  run(prof, a, 300);
  prof.step(2);
  const bp::profile later = bp::snapshot(prof);

  const bp::profile interval = later - earlier;
  CHECK(interval.find("B") == nullptr);
  CHECK(stats(interval, "A").total_ns == 400);
  CHECK(stats(interval, "A").stddev_ns() == Approx(100).epsilon(1e-4));
  CHECK(stats(interval, "A").quantile_ns(0.99).value() == Approx(300).epsilon(0.02));
  CHECK(static_cast<double>(stats(interval, "A").max_ns) == Approx(300).epsilon(0.04));
  CHECK(interval.steps.elements == 2);
  CHECK(interval.elapsed_ns() == 400);
  CHECK(interval.timeline.events.size() == 3);
  CHECK(tree(interval) == lines{"0 A 2 400 400"});
  CHECK(stats(interval.tag_groups.at(0), "A").count == 2);

  const bp::profile sum = earlier + interval;
  CHECK(tree(sum) == tree(later));
  CHECK(events(sum) == events(later));
  CHECK(stats(sum, "A").stddev_ns() == Approx(stats(later, "A").stddev_ns()));

  prof.reset();
  run(prof, a, 7);
  CHECK(stats(bp::snapshot(prof) - later, "A").total_ns == 7);
}

TEST_CASE("ticks become nanoseconds without overflow") {
  const bp::tick_scale fast{3'000'000'000};
  CHECK(fast.to_ns(3) == 1);
  CHECK(fast.to_ns(3'000'000'000ULL * 86'400 * 365) == 1'000'000'000ULL * 86'400 * 365);
  CHECK(fast.to_ticks(1'000'000'000ULL * 86'400 * 365) == 3'000'000'000ULL * 86'400 * 365);
  CHECK(bp::tick_scale{32'768}.to_ns(1) == 30'518);
  CHECK(bp::tick_scale{0}.to_ns(5) == 0);
}

}  // namespace core_test::storage
