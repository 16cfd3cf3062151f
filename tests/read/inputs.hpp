#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/format/json.hpp>
#include <brickprof/format/string_output.hpp>
#include <brickprof/read/load.hpp>

#include "support/catch.hpp"

namespace inputs {

namespace bp = brickprof;

inline bp::profile read(std::string_view bytes, const bp::read_options& options = {}) {
  bp::profile result;
  const bp::status outcome = bp::load_bytes(bytes, result, options);
  INFO(outcome.message());
  REQUIRE(static_cast<bool>(outcome));
  return result;
}

inline bp::profile sample(const std::string& name, const bp::read_options& options = {}) {
  bp::profile result;
  const bp::status outcome = bp::load(READ_SAMPLES "/" + name, result, options);
  INFO(outcome.message());
  REQUIRE(static_cast<bool>(outcome));
  result.name = "input";
  return result;
}

/// The message for input that must be refused.
inline std::string refusal(std::string_view bytes, const bp::read_options& options = {}) {
  bp::profile result;
  const bp::status outcome = bp::load_bytes(bytes, result, options);
  REQUIRE(outcome.code() == bp::errc::bad_input);
  return outcome.message();
}

inline const bp::brick_stats& brick(const bp::brick_table& table, std::string_view name) {
  const bp::brick_stats* found = table.find(name);
  INFO(name);
  REQUIRE(found != nullptr);
  return *found;
}

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool warns(const bp::profile& result, std::string_view part) {
  return std::any_of(result.warnings.begin(), result.warnings.end(),
                     [&](const std::string& each) { return has(each, part); });
}

template <class Format>
std::string written(const bp::profile& result) {
  std::string text;
  bp::string_output out{text};
  REQUIRE(static_cast<bool>(Format{}.write(result, out)));
  return text;
}

inline std::string json_of(const bp::profile& result) { return written<bp::format::json>(result); }

/// The paths of the call tree, as "a a/b c".
inline std::string paths_of(const bp::profile& result) {
  std::vector<std::string> paths;
  std::string all;
  for (const bp::call_node& node : result.call_tree) {
    paths.push_back(node.depth == 0 ? node.name : paths[node.parent] + "/" + node.name);
    all.append(all.empty() ? "" : " ").append(paths.back());
  }
  return all;
}

inline bp::event_view slice(std::string_view name, std::uint64_t start, std::uint64_t duration,
                            bp::event_kind kind = bp::event_kind::scope, std::uint32_t thread = 1) {
  bp::event_view view;
  view.name = name;
  view.start = start;
  view.duration = duration;
  view.kind = kind;
  view.thread = thread;
  return view;
}

inline bp::profile derived(const std::vector<bp::event_view>& events) {
  bp::profile result;
  for (const bp::event_view& each : events) result.timeline.add(each);
  bp::derive_from_events(result);
  return result;
}

inline std::string gzipped(std::string text) {
  z_stream stream{};
  REQUIRE(deflateInit2(&stream, 6, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

/// `count` slices of 1 us, 2 us apart, each with these arguments. The array is left open.
inline std::string many_slices(int count, std::string_view arguments = "{}") {
  std::string text = "[";
  for (int at = 0; at < count; ++at) {
    text.append(at == 0 ? "" : ",\n").append(R"({"ph":"X","name":"a","args":)").append(arguments);
    text.append(R"(,"dur":1,"ts":)").append(std::to_string(2 * at)).append("}");
  }
  return text;
}

}  // namespace inputs
