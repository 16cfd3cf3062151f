#pragma once
// Profiles built by hand, and ways to look at what a format makes of them.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/format/string_output.hpp>
#include <brickprof/format/text_report.hpp>
#include <brickprof/profile/columns.hpp>
#include <brickprof/profile/from_events.hpp>
#include <brickprof/report/model.hpp>

#include "support/catch.hpp"

namespace samples {

namespace bp = brickprof;
using kind = bp::event_kind;

inline const std::string odd_name{"=a\"b\\c;\n\x1b[2J\xff\0<\xc3\xa9>", 18};
inline constexpr std::int64_t wall_base_ns = 1'700'000'000'123'456'789;

inline bp::event_view event(std::string_view name, std::uint64_t start, std::uint64_t end,
                            kind what = kind::scope, std::uint32_t thread = 0) {
  bp::event_view view;
  view.name = name;
  view.start = start;
  view.duration = end - start;
  view.kind = what;
  view.thread = thread;
  view.process = 7;
  return view;
}

inline bp::profile profile_of(const std::vector<bp::event_view>& events) {
  bp::profile result;
  result.clock = "manual";
  result.wall_base_ns = wall_base_ns;
  for (const bp::event_view& each : events) result.timeline.add(each);
  bp::derive_from_events(result);
  return result;
}

/// One event of each kind, scopes that meet, and slices that partly overlap.
inline bp::profile every_kind() {
  using type = bp::value_type;
  const std::vector<bp::argument_view> arguments{
      {"layer", type::signed_integer, static_cast<std::uint64_t>(-3)},
      {"phase", type::text, 0, "decode"},
      {"scale", type::real, std::bit_cast<std::uint64_t>(2.0)},
      {"cached", type::boolean, 1},
      {"broken", type::real, std::bit_cast<std::uint64_t>(std::numeric_limits<double>::quiet_NaN())}};
  std::vector<bp::event_view> events;
  const auto add = [&](bp::event_view view) -> bp::event_view& { return events.emplace_back(view); };
  add(event("Layer", 1000, 9001)).category = "model";
  add(event("Qkv", 1000, 4003)).arguments = arguments;
  add(event("Rope", 4003, 9001));
  add(event(odd_name, 2000, 2500, kind::scope, 1));
  add(event("Early", 10'000, 12'000));
  add(event("Late", 11'000, 13'000));
  add(event("Zstd", 500, 3000, kind::measured));
  add(event("Request", 100, 5000, kind::span, 1));
  add(event("Request", 4000, 8000, kind::span, 1));
  add(event(bp::step_name, 0, 14'000, kind::step)).amount = 4;
  add(event("Evict", 4500, 4500, kind::instant));
  add(event("Reload", 4600, 4600, kind::instant)).reach = bp::instant_reach::process;
  add(event("Barrier", 4700, 4700, kind::instant)).reach = bp::instant_reach::global;
  add(event("Cache", 4800, 4800, kind::counter)).unit = "B";
  events.back().value = 1.5;
  add(event("Gemm", 1500, 1500, kind::launch)).flow = 9;
  add(event("Gemm", 2000, 6000, kind::kernel)).flow = 9;
  add(event("Upload", 6000, 7000, kind::transfer)).amount = 4000;
  events.back().direction = bp::transfer_direction::host_to_device;
  add(event("Empty", 7500, 7500, kind::transfer));
  add(event("AllReduce", 5000, 8000, kind::collective)).stream = 2;
  bp::profile result = profile_of(events);
  result.processes = {{7, "engine"}};
  result.threads[0].name = "main";
  result.losses = {{"events overwritten", "raise N in storage::ring<N>", 1200}};
  return result;
}

/// Nested scopes whose edges often meet, late enough that microseconds are inexact as doubles.
inline std::vector<bp::event_view> random_nest(std::uint32_t seed, std::size_t count) {
  constexpr std::string_view names[]{"d0", "d1", "d2", "d3", "d4", "d5"};
  std::mt19937 random{seed};
  std::vector<bp::event_view> events;
  std::vector<std::size_t> open;
  std::uint64_t now = 3'600'000'000'000;
  while (events.size() < count || !open.empty()) {
    if (random() % 2 == 0) now += 3 + random() % 2000;
    if (events.size() < count && open.size() < std::size(names) && (open.empty() || random() % 2 == 0)) {
      events.push_back(event(names[open.size()], now, now));
      open.push_back(events.size() - 1);
    } else {
      bp::event_view& ending = events[open.back()];
      if (now == ending.start) now += 3 + random() % 2000;
      ending.duration = now - ending.start;
      open.pop_back();
    }
  }
  return events;
}

/// Shows a profile as live storage does: in ticks, and the events by falling end.
struct live_source {
  explicit live_source(bp::profile from, std::uint64_t ticks_per_second = 1'000'000'000)
      : data(std::move(from)), frequency(ticks_per_second) {
    bp::detail::sort_rows(data.timeline.events,
                          [](const auto& a, const auto& b) { return a.end() > b.end(); });
  }

  [[nodiscard]] bp::source_info info() const {
    bp::source_info about = data.info();
    about.ticks_per_second = frequency;
    return about;
  }
  void for_each_brick(auto&& visit) const { data.for_each_brick(visit); }
  void for_each_event(auto&& visit) const { data.for_each_event(visit); }
  void for_each_thread(auto&& visit) const { data.for_each_thread(visit); }
  void for_each_process(auto&& visit) const { data.for_each_process(visit); }
  void for_each_loss(auto&& visit) const { data.for_each_loss(visit); }

  bp::profile data;
  std::uint64_t frequency;
};

inline bp::brick_stats brick(const std::string& name, const std::string& category, std::uint64_t calls,
                             std::uint64_t each_ns) {
  bp::brick_stats row;
  row.name = name;
  row.category = category;
  for (std::uint64_t call = 0; call < calls; ++call) row.add_call(each_ns, each_ns, each_ns);
  return row;
}

/// Something for every section of a report. `suffix` ends every name.
inline bp::profile everything(const std::string& suffix = "") {
  bp::profile result = every_kind();
  result.name = "decoder" + suffix;
  result.end_ns = 12'000'000;
  result.bricks = {brick("QkvProjection" + suffix, "attention" + suffix, 100, 60'000),
                   brick("DownProjection" + suffix, "ffn", 100, 30'000),
                   brick("Zstd" + suffix, "", 10, 100'000)};
  bp::brick_stats& qkv = result.bricks[0];
  qkv.elements = 3'000'000;
  qkv.bytes_in = 60'000'000;
  qkv.flops = 1.2e8;
  qkv.bound_by = bp::bottleneck::memory;
  qkv.device.add_call(4'500'000, 4'500'000, 4'500'000);
  qkv.slowest_stack = {"attend()" + suffix, "main"};
  result.bricks[2].bytes_in = 4000;
  result.bricks[2].bytes_out = 1000;
  result.columns = {{"cpu_ns", "ns"},
                    {"energy" + suffix, "J" + suffix},
                    {"hits"},
                    {"probes"},
                    {"hit_rate", "%", bp::aggregate::ratio, "hits", "probes"}};
  qkv.columns = {{"cpu_ns", 5.5e6}, {"energy" + suffix, 0.25}, {"hits", 750}, {"probes", 1000}};
  result.steps = brick("", "", 10, 1'000'000);
  result.steps.elements = 40;

  result.threads.resize(3);
  static_cast<bp::brick_table&>(result.threads[0]) = result;
  result.threads[0].name += suffix;
  for (const std::uint32_t worker : {1U, 2U}) {
    result.threads[worker].id = worker;
    result.threads[worker].bricks = {brick("MatMul" + suffix, "ffn", 10, worker == 1 ? 300'000 : 100'000)};
  }
  result.bricks.push_back(brick("MatMul" + suffix, "ffn", 20, 200'000));
  for (const bool prefill : {true, false}) {
    for (const char* layer : {"0", "1"}) {
      bp::tag_group& group = result.tag_groups.emplace_back();
      group.tags = {{"phase" + suffix, (prefill ? "prefill" : "decode") + suffix}, {"layer", layer}};
      group.bricks = {brick("QkvProjection" + suffix, "attention", prefill ? 5 : 45, 60'000)};
    }
    bp::tag_group& steps = result.tag_groups.emplace_back();
    steps.tags = {{"phase" + suffix, (prefill ? "prefill" : "decode") + suffix}};
    steps.steps = brick("", "", prefill ? 1 : 9, 1'000'000);
    steps.steps.elements = prefill ? 31 : 9;
  }
  result.call_tree = {{"Zstd" + suffix, bp::call_node::no_parent, 0, 10, 7'000'000, 1'000'000},
                      {"QkvProjection" + suffix, 0, 1, 100, 6'000'000, 6'000'000}};
  result.metrics = {{"batch" + suffix, "tokens" + suffix, 4, 10, 1, 4, 4, 5},
                    {"cache", "B", 1, 2e6, 2e6, 2e6, 2e6}};
  bp::shape_stats& shape = result.shapes.emplace_back();
  shape += result.bricks[0];
  shape.brick = "QkvProjection" + suffix;
  shape.shape = "f32[64,288]";
  result.memory = {12, 48'000, 10, 40'000, 8000, 32'000, {{"loaded" + suffix, 8000, 9000}}};
  result.overhead = {25, 12};
  result.unavailable = {{"cycles" + suffix, "perf_event_paranoid is 3" + suffix}};
  result.warnings = {"The counter is not invariant." + suffix};
  result.losses[0].what += suffix;
  bp::put_in_order(result);
  return result;
}

template <class Format, class Source>
std::string written(const Format& format, const Source& from) {
  std::string text;
  bp::string_output out{text};
  const bp::status result = bp::write_document(format, from, out);
  INFO(result.message());
  REQUIRE(static_cast<bool>(result));
  return text;
}

template <std::invocable<bp::detail::writer&> Render>
std::string rendered(Render render) {
  std::string text;
  bp::string_output out{text};
  REQUIRE(bp::detail::write_buffered(out, render));
  return text;
}

inline std::string as_text(const bp::detail::report::document& model, std::size_t width = 100) {
  return rendered([&](bp::detail::writer& to) { bp::detail::text_report::write(to, model, width, {}); });
}

inline std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find('\n'), text.size());
    lines.emplace_back(text.substr(0, end));
  }
  return lines;
}

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string content_of(const std::filesystem::path& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream{path, std::ios::binary}.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

/// A folder that goes away with the test.
struct scratch_folder {
  scratch_folder() { REQUIRE(::mkdtemp(path.data()) != nullptr); }
  scratch_folder(const scratch_folder&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path); }

  std::string operator/(const std::string& name) const { return path + "/" + name; }
  [[nodiscard]] long files() const { return std::distance(std::filesystem::directory_iterator{path}, {}); }

  std::string path = std::filesystem::temp_directory_path() / "brickprof-XXXXXX";
};

}  // namespace samples
