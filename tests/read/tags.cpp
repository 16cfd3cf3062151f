#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/format/chrome.hpp>
#include <brickprof/format/wire.hpp>

#include "inputs.hpp"

namespace tags {

using namespace inputs;
using enum bp::event_kind;
using tag_values = bp::name_map<std::string>;

bp::argument_view tag(std::string_view key, std::string_view text) {
  return {key, bp::value_type::text, 0, text, bp::argument_role::tag};
}

bp::argument_view number(std::string_view key, std::uint64_t value, bp::argument_role role) {
  return {key, bp::value_type::unsigned_integer, value, {}, role};
}

bp::argument_view tag(std::string_view key, std::uint64_t value) {
  return number(key, value, bp::argument_role::tag);
}

bp::argument_view work(std::string_view key, std::uint64_t value) {
  return number(key, value, bp::argument_role::work);
}

void add(bp::profile& to, bp::event_view each, const std::vector<bp::argument_view>& arguments) {
  each.arguments = arguments;
  to.timeline.add(each);
}

const bp::tag_group& group(const bp::profile& result, const tag_values& values) {
  const auto found = std::find_if(result.tag_groups.begin(), result.tag_groups.end(),
                                  [&](const bp::tag_group& each) { return each.tags == values; });
  REQUIRE(found != result.tag_groups.end());
  return *found;
}

bp::profile tagged_run() {
  bp::profile result;
  result.name = "input";
  result.processes = {{0}};
  bp::event_view first_step = slice(bp::step_name, 0, 1000, step);
  first_step.amount = 8;
  add(result, first_step, {tag("stage", "prefill")});
  add(result, slice("mm", 0, 900),
      {number("flops", 1, bp::argument_role::plain), tag("stage", "prefill"), work("flops", 600),
       work("bytes_in", 30)});
  add(result, slice("mm", 100, 300), {tag("stage", "draft"), work("elements", 4), work("bytes_out", 2)});
  add(result, slice("norm", 900, 50),
      {number("flops", 7, bp::argument_role::plain), number("stage", 1, bp::argument_role::plain)});
  bp::event_view start = slice("upload", 1000, 0, launch);
  bp::event_view copy = slice("upload", 1010, 40, transfer);
  start.flow = copy.flow = 3;
  copy.amount = 64;
  add(result, start, {tag("stage", "decode")});
  add(result, copy, {work("bytes_in", 64)});
  result.bricks.emplace_back().name = "mm";
  result.bricks[0].bound_by = bp::bottleneck::memory;
  bp::derive_from_events(result);
  return result;
}

TEST_CASE("tags give groups and work gives rates, and plain arguments give neither") {
  const bp::profile result = tagged_run();
  REQUIRE(result.tag_groups.size() == 3);
  const tag_values of_prefill{{"stage", "prefill"}};
  const bp::tag_group& prefill = group(result, of_prefill);
  CHECK(prefill.steps.elements == 8);
  CHECK(prefill.steps.quantile_ns(0.99) == 1000);
  CHECK(brick(prefill, "mm").total_ns == 600);
  CHECK(brick(prefill, "mm").flops == 600);
  CHECK(brick(prefill, "mm").bound_by == bp::bottleneck::memory);
  CHECK(brick(group(result, {{"stage", "draft"}}), "mm").total_ns == 300);
  CHECK(brick(group(result, {{"stage", "decode"}}), "upload").device.bytes_in == 64);
  for (const bp::brick_stats& all : {brick(result, "mm"), brick(result.threads.at(0), "mm")}) {
    CHECK(all.total_ns == 900);
    CHECK(all.elements == 4);
    CHECK(all.bytes_in == 30);
    CHECK(all.bytes_out == 2);
    CHECK(all.flops == 600);
  }
  CHECK(brick(result, "norm").flops == 0);
}

TEST_CASE("a trace carries tags, work and labels, whole or streamed") {
  const bp::profile original = tagged_run();
  const std::string whole = written<bp::format::chrome>(original);
  CHECK(has(whole, R"("bp":{"tags":["stage"],"work":["flops","bytes_in"]})"));
  CHECK(json_of(read(whole)) == json_of(original));
  CHECK(json_of(read(whole, {.arguments = false})) == json_of(original));

  std::string streamed;
  bp::string_output out{streamed};
  bp::format::chrome::stream trace{out};
  REQUIRE(static_cast<bool>(trace.append(original)));
  CHECK(brick(group(read(streamed), {{"stage", "prefill"}}), "mm").flops == 600);
}

TEST_CASE("a tag's value is spelt as in a snapshot") {
  const auto typed = [](std::string_view key, bp::value_type type, auto value) {
    return bp::argument_view{key, type, std::bit_cast<std::uint64_t>(value), {}, bp::argument_role::tag};
  };
  bp::profile result;
  add(result, slice("a", 0, 1),
      {typed("i", bp::value_type::signed_integer, std::int64_t{-3}),
       typed("b", bp::value_type::boolean, std::uint64_t{1}), typed("r", bp::value_type::real, 2.0),
       typed("n", bp::value_type::real, std::numeric_limits<double>::infinity())});
  bp::derive_from_events(result);
  const tag_values expected{{"i", "-3"}, {"b", "true"}, {"r", "2"}, {"n", "not finite"}};
  CHECK(result.tag_groups.at(0).tags == expected);
  CHECK(read(written<bp::format::chrome>(result)).tag_groups.at(0).tags == expected);
}

TEST_CASE("in another tool's trace, tags pass to what is inside and to what is launched") {
  const std::string trace = R"([
    {"ph":"X","name":"forward","ts":0,"dur":100,"args":{"note":"x"}},
    {"ph":"X","name":"ProfilerStep#1","ts":0,"dur":100,"args":{"phase":"prefill","flops":9}},
    {"ph":"B","name":"block","ts":10,"args":{"layer":2}},
    {"ph":"X","name":"launch","ts":11,"dur":1,"args":{"correlation":5}},
    {"ph":"X","name":"draft","ts":20,"dur":5,"args":{"phase":"draft"}},
    {"ph":"E","ts":50,"args":{"batch":4}},
    {"ph":"X","name":"gemm","pid":1,"ts":200,"dur":30,"args":{"stream":7,"correlation":5}},
    {"ph":"X","name":"elsewhere","tid":2,"ts":10,"dur":5}, {"ph":"X","name":"after","ts":100,"dur":5}])";
  const bp::profile result = read(trace);
  REQUIRE(result.tag_groups.size() == 3);
  CHECK(group(result, {{"phase", "prefill"}}).steps.count == 1);
  CHECK(group(result, {{"phase", "prefill"}}).self_ns() == 60'000);
  CHECK(group(result, {{"phase", "prefill"}, {"layer", "2"}}).self_ns() == 35'000);
  CHECK(brick(group(result, {{"phase", "prefill"}, {"layer", "2"}}), "gemm").device.total_ns == 30'000);
  CHECK(group(result, {{"phase", "draft"}, {"layer", "2"}}).self_ns() == 5000);
  CHECK(result.steps.flops == 0);
  CHECK(json_of(read(trace, {.arguments = false})) == json_of(result));
  CHECK(json_of(read(written<bp::format::chrome>(result))) == json_of(result));

  const bp::profile by_batch = read(trace, {.arguments = false, .tag_keys = {"batch", "absent"}});
  CHECK(group(by_batch, {{"phase", "draft"}, {"layer", "2"}, {"batch", "4"}}).self_ns() == 5000);
  CHECK(by_batch.warnings ==
        std::vector<std::string>{R"(No event has a tag or an argument "absent" to group by.)"});
}

TEST_CASE("tags that repeat are held once") {
  const bp::profile result =
      read(many_slices(1000, R"({"phase":"decode","layer":1,"n":2})") + "]", {.arguments = false});
  CHECK(result.timeline.arguments.size() == 2);
  CHECK(brick(result.tag_groups.at(0), "a").count == 1000);
}

TEST_CASE("a wire capture's arguments group too") {
  const bp::profile result = read(written<bp::format::wire>(tagged_run()), {.tag_keys = {"stage"}});
  CHECK(brick(group(result, {{"stage", "draft"}}), "mm").total_ns == 300);
}

TEST_CASE("too many groups cost the key with most values, and no call") {
  bp::profile result;
  for (std::uint64_t at = 0; at < 5000; ++at) {
    add(result, slice("a", at, 1),
        {tag("phase", at < 4990 ? "decode" : "prefill"), tag("layer", at % 50), tag("request", at / 50),
         tag("id", at)});
  }
  bp::derive_from_events(result);
  CHECK(result.tag_groups.size() == 60);
  CHECK(brick(group(result, {{"phase", "decode"}, {"layer", "0"}}), "a").count == 100);
  CHECK(brick(group(result, {{"phase", "prefill"}, {"layer", "49"}}), "a").count == 1);
  bp::derive_from_events(result, {"request", "id"});
  CHECK(brick(group(result, {{"phase", "prefill"}, {"request", "99"}}), "a").count == 10);
  REQUIRE(result.losses.size() == 1);
  CHECK(result.losses[0].count == 5000);
  CHECK(has(result.losses[0].remedy, R"("layer")"));
}

}  // namespace tags
