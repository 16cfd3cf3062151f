#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <brickprof/detail/concat.hpp>
#include <brickprof/format/chrome.hpp>
#include <brickprof/format/wire.hpp>

#include "inputs.hpp"

namespace round_trip {

using namespace inputs;
using enum bp::event_kind;

/// Events of every kind, with every field set.
bp::profile full_timeline(bp::argument_role of_layer = bp::argument_role::tag) {
  const std::vector<bp::argument_view> arguments{
      {"layer", bp::value_type::signed_integer, std::bit_cast<std::uint64_t>(std::int64_t{-3}), {}, of_layer},
      {"scale", bp::value_type::real, std::bit_cast<std::uint64_t>(2.0)},
      {"stream", bp::value_type::signed_integer, 4},
      {"bytes", bp::value_type::text, 0, "a \"b\""}};
  std::vector events{slice(bp::step_name, 1000, 9000, step),
                     slice("outer", 1001, 5000),
                     slice("inner", 1001, 5000),
                     slice("overlap", 5000, 2000),
                     slice("ProfilerStep#1", 1200, 700, scope, 2),
                     slice("zstd", 1300, 50, measured),
                     slice("request", 1400, 8000, span, 2),
                     slice("mark", 1500, 0, instant),
                     slice("queue", 1600, 0, counter),
                     slice("gemm", 1700, 0, launch, 2),
                     slice("gemm", 1800, 900, kernel, 2),
                     slice("upload", 1900, 100, transfer),
                     slice("reduce", 2000, 1500, collective),
                     slice("fill", 4000, 7, device_other)};
  events[0].amount = 3;
  events[1].category = "attention";
  events[7].reach = bp::instant_reach::process;
  events[8].value = -1.5;
  events[8].unit = "requests";
  events[9].flow = events[10].flow = 77;
  events[10].device = 1;
  events[10].stream = 5;
  events[11].amount = events[12].amount = 4096;
  events[11].direction = bp::transfer_direction::device_to_host;
  for (const std::size_t at : {1U, 6U, 7U, 8U, 11U}) events[at].arguments = arguments;
  for (bp::event_view& each : events) each.process = 40;
  bp::profile result = derived(events);
  result.name = "input";
  result.clock = "cycles";
  result.wall_base_ns = 1'700'000'000'123'456'789;
  result.processes = {{40, "engine"}};
  result.threads[0].name = "main";
  result.losses = {{"events overwritten", "raise N", 12}};
  return result;
}

/// Adds what only recording gives.
bp::profile full_profile() {
  bp::profile result = full_timeline(bp::argument_role::plain);
  result.epoch = 2;
  result.aliases = {{"out", "outer"}};
  result.columns = {
      {"misses"}, {"peak", "B", bp::aggregate::max}, {"rate", "%", bp::aggregate::ratio, "misses", "peak"}};
  bp::brick_stats& first = result.bricks[0];
  first.columns = {{"misses", 1}, {"peak", 3}};
  first.bound_by = bp::bottleneck::memory;
  first.slowest_stack = {"f", "main"};
  first.elements = UINT64_MAX;
  first.bytes_in = 10;
  first.bytes_out = 4;
  first.flops = 1.25e21;
  first.exact_extremes = false;
  result.bricks[1].squared_deviations.reset();
  result.bricks[1].durations = {};
  result.tag_groups.push_back({result.threads[0], {{"phase", "decode"}}});
  result.shapes.push_back({first, "outer", "2x3", {{{2, 3}, {-1, 0}, 4, 6, false, 3, 0.75}}});
  result.memory = {1, 2, 3, 4, 5, 6, {{"loaded", 7, 8}}};
  result.overhead = {21.5, 9.25};
  result.unavailable = {{"cycles", "no permission"}};
  result.warnings = {"A warning."};
  return result;
}

std::vector<std::string> rows_of(const bp::profile& result) {
  std::vector<std::string> rows;
  result.for_each_event([&](const bp::event_view& each) {
    std::string row = bp::detail::concat(
        {each.name, "|", each.category, "|", each.unit, to_string(each.kind), to_string(each.direction)});
    for (const std::uint64_t number : std::initializer_list<std::uint64_t>{
             each.start, each.duration, each.amount, each.flow, each.thread, each.process, each.stream,
             each.device, static_cast<std::uint64_t>(each.reach), std::bit_cast<std::uint64_t>(each.value)}) {
      row.append(" ").append(std::to_string(number));
    }
    for (const bp::argument_view& one : each.arguments) {
      row.append(one.key)
          .append(one.text)
          .append(std::to_string(one.bits))
          .append(std::to_string(static_cast<int>(one.type)));
    }
    rows.push_back(row);
  });
  return rows;
}

std::string replaced(std::string text, std::string_view old_text, std::string_view new_text) {
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

TEST_CASE("statistics come back as they were written, with the device's and the verdict") {
  const bp::profile original = full_profile();
  const bp::profile copy = read(json_of(original));
  CHECK(json_of(copy) == json_of(original));
  CHECK(!copy.has_events);
  CHECK(bp::summarize_device(copy).value().overlap_ns == 700);
  CHECK(copy.wall_base_ns == original.wall_base_ns);
  CHECK(copy.bricks[0].elements == UINT64_MAX);
  CHECK(copy.bricks[0].durations.buckets == original.bricks[0].durations.buckets);
  CHECK(copy.bricks[0].value_of(copy.columns[2]) == 1.0 / 3);
  CHECK(!copy.bricks[1].quantile_ns(0.5));
  CHECK(copy.find("out") == copy.find("outer"));
  CHECK(copy.shapes.at(0).operands.at(0).strides == std::vector<std::int64_t>{-1, 0});
  CHECK(copy.memory.value().snapshots.at(0).peak_bytes == 8);
  CHECK(copy.tag_groups.at(0).steps.elements == 3);
}

TEST_CASE("numbers wider than 64 bits are written with an exponent, and read without one too") {
  const std::string text = json_of(sample("cases/slow_first_call.json"));
  CHECK(has(text, "2.3881728394293826e+19"));
  const bp::profile released = sample("cases/wide_number_v1.json");
  CHECK(brick(released, "Prefill").count == 2);
  CHECK(brick(released, "Prefill").squared_deviations == 23881728394293825536.0);
  CHECK(json_of(released) == json_of(read(text)));

  const bp::profile metric =
      read(R"({"schema":"brickprof-statistics","schema_version":1,"metrics":[{"count":1,
    "name":"\"99999999999999999999\\","sum":-9999999999999999999,"min":0.100000000000000000001,"max":1,"last":1}]})");
  CHECK(metric.metrics.at(0).name == R"("99999999999999999999\)");
  CHECK(metric.metrics.at(0).sum == -1e19);
  const bp::profile trace = read(R"([{"ph":"C","name":"c","ts":0,"args":{"value":100000000000000000000}},
    {"ph":"X","name":"a","ts":1,"dur":1,"args":{"n":-100000000000000000000}}])");
  CHECK(trace.metrics.at(0).sum == 1e20);
  CHECK(std::bit_cast<double>(trace.timeline.arguments.at(0).bits) == -1e20);
}

TEST_CASE("random profiles come back from their statistics and their traces") {
  std::mt19937_64 random{12};  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  const auto up_to_bits = [&](unsigned bits) { return random() >> (63 - random() % bits); };
  const auto any_real = [&] {
    const double sign = random() % 2 == 0 ? 1 : -1;
    const auto exponent = static_cast<int>(random() % 4 == 0 ? random() % 1400 : 1060 + random() % 40) - 1074;
    return sign * std::ldexp(static_cast<double>(up_to_bits(64) | 1U), exponent);
  };
  for (int round = 0; round < 60; ++round) {
    INFO(round);
    std::vector<bp::argument_view> arguments(40);
    std::vector<bp::event_view> events;
    for (std::size_t at = 0; at < arguments.size(); at += 2) {
      const bp::event_kind kind = std::array{scope, scope, step, span, kernel, counter}[random() % 6];
      const char* const name = std::array{"a", "b", "c"}[random() % 3];
      bp::event_view each = slice(kind == step ? bp::step_name : name, up_to_bits(56),
                                  kind == counter ? 0 : up_to_bits(56), kind, random() % 2 == 0 ? 1 : 2);
      each.value = kind == counter ? any_real() : 0;
      arguments[at] = {
          "t", bp::value_type::real, std::bit_cast<std::uint64_t>(any_real()), {}, bp::argument_role::tag};
      arguments[at + 1] = {random() % 2 == 0 ? "flops" : "bytes_in",
                           bp::value_type::unsigned_integer,
                           up_to_bits(64),
                           {},
                           bp::argument_role::work};
      each.arguments = std::span{arguments}.subspan(at, random() % 3);
      events.push_back(each);
    }
    bp::profile original = derived(events);
    original.name = "input";
    original.processes = {{0}};
    const std::string statistics = json_of(original);
    REQUIRE(json_of(read(statistics)) == statistics);
    REQUIRE(json_of(read(written<bp::format::chrome>(original), {.arguments = false})) == statistics);
  }
  for (const double edge : {std::numeric_limits<double>::max(), std::numeric_limits<double>::denorm_min(),
                            0x1p63, -0x1p63 - 2048, 0x1p64, 1e15, 1e21}) {
    bp::profile original;
    original.metrics = {{"m", "", 1, edge}};
    CHECK(read(json_of(original)).metrics.at(0).sum == edge);
  }
}

TEST_CASE("what was not measured is absent from the JSON") {
  bp::profile lean = derived({slice("a", 0, 10)});
  lean.threads.clear();
  lean.bricks[0].durations = {};
  lean.bricks[0].squared_deviations.reset();
  const std::string text = json_of(lean);
  CHECK(has(text, R"("mean_ns": 10)"));
  for (const char* key :
       {"\"p50_ns", "\"stddev_ns", "\"device\"", "\"columns", "\"steps", "_per_second", "\"memory\""}) {
    INFO(key);
    CHECK(!has(text, key));
  }
}

TEST_CASE("a trace comes back as it was written") {
  const bp::profile original = full_timeline(bp::argument_role::plain);
  const bp::profile copy = read(written<bp::format::chrome>(original));
  CHECK(rows_of(copy) == rows_of(original));
  CHECK(json_of(copy) == json_of(full_timeline()));
}

TEST_CASE("a wire capture is found behind any log, plain or gzipped") {
  const std::string capture = written<bp::format::wire>(full_timeline());
  std::string long_log;
  while (long_log.size() < 300'000) long_log += "[    0.001] booting\n";
  for (const std::string& log : {std::string{}, std::string{"{\"boot\": \""}, long_log}) {
    CHECK(brick(read(log + capture), "inner").total_ns == 5000);
    CHECK(read(gzipped((log + capture).append(log))).timeline.events.size() == 14);
  }
  CHECK(has(refusal(long_log), "line 1, column 6"));
}

TEST_CASE("estimates come back as estimates") {
  bp::profile original = full_profile();
  original.bricks[1].untimed = {1, 1, 2.25, false};
  original.sampling = {16, 3, 45, 1, 900};
  original.from_kept_events = true;
  const bp::profile copy = read(json_of(original));
  CHECK(json_of(copy) == json_of(original));
  CHECK(copy.sampling.has_value());
  CHECK(copy.from_kept_events);
}

TEST_CASE("version 1 of both formats is still read") {
  // Of its events, that file kept only the devices' union.
  bp::profile statistics = full_profile();
  statistics.device = bp::summarize_device(statistics);
  statistics.timeline = {};
  CHECK(json_of(sample("version1.json")) == json_of(statistics));
  const bp::profile trace = sample("version1.trace.json");
  CHECK(rows_of(trace) == rows_of(full_timeline()));
  CHECK(json_of(trace) == json_of(full_timeline()));
}

TEST_CASE("a newer version is refused, and unknown fields are not") {
  const std::string statistics = json_of(full_profile());
  CHECK(has(refusal(replaced(statistics, R"("schema_version": 1)", R"("schema_version": 2)")),
            "use a newer brickprof"));
  CHECK(
      has(refusal(replaced(written<bp::format::chrome>(full_timeline()), R"("version":1)", R"("version":2)")),
          "use a newer brickprof"));
  CHECK(json_of(read(replaced(statistics, R"("category")", R"("new": [{}], "category")"))) == statistics);
}

TEST_CASE("a bad field of the statistics is named by its path") {
  const std::string head = R"({"schema":"brickprof-statistics","schema_version":1,)";
  const std::string row = R"("name":"a","count":2.0,"total_ns":1e3,"self_ns":5)";
  CHECK(brick(read(head + R"("bricks":[{)" + row + "}]}"), "a").mean_ns() == 500);
  CHECK(has(refusal(head + R"("bricks":[{)" + row + R"(},{"name":"b","count":-1}]})"),
            "bricks[1].count: expected a whole number"));
  CHECK(has(refusal(head + R"("bricks":[{"name":"b"}]})"), R"(bricks[0]: the field "count" is missing)"));
  CHECK(has(refusal(head + R"("bricks":[{)" + row + R"(,"histogram":[[1]]}]})"),
            "bricks[0].histogram[0]: expected"));
  CHECK(has(refusal(head + R"("bricks":[{)" + row + R"(,"bound_by":"luck"}]})"), "unknown, memory, compute"));
  CHECK(has(refusal(head + R"("call_tree":[{)" + row + R"(,"parent":0}]})"), "call_tree[0].parent"));
}

TEST_CASE("cut-off statistics give the rows that are whole") {
  const std::string text = json_of(full_profile());
  const std::size_t bricks = text.find("\"bricks\": [");
  const std::size_t second = text.find("},\n", bricks) + 1;
  for (const std::size_t size : {second, second + 1, second + 40}) {
    const bp::profile result = read(text.substr(0, size));
    CHECK(result.bricks.size() == 1);
    CHECK(warns(result, "cut off"));
  }
  CHECK(has(refusal(text.substr(0, bricks)), "cut off before any event or brick"));
}

}  // namespace round_trip
