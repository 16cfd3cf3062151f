#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/format/detail/escaped.hpp>
#include <brickprof/format/folded.hpp>

namespace brickprof::inline v1::detail {

/// Whether a name ends in a space and a number, and then in any "_". flamegraph.pl reads its input as
/// Unicode, so wide digits and every kind of space count.
inline bool ends_like_a_count(std::string_view name) {
  name = name.substr(0, name.find_last_not_of('_') + 1);
  bool after_space = false;
  bool has_number = false;
  while (!name.empty()) {
    const char32_t code = take_character(name).code;
    has_number = after_space && ((code >= '0' && code <= '9') || (code >= 0xFF10 && code <= 0xFF19) ||
                                 (has_number && code == '.'));
    after_space = has_number || code == ' ' || code == 0xA0 || code == 0x1680 ||
                  (code >= 0x2000 && code <= 0x200A) || code == 0x202F || code == 0x205F || code == 0x3000;
  }
  return has_number;
}

/// The format has no quoting: a semicolon would split the frame, and readers trim spaces and skip comments.
/// What would read as another name's spelling is escaped too, so different names give different frames.
inline std::string folded_frame(std::string_view name) {
  constexpr std::string_view unnamed = "(unnamed)";
  if (name.empty()) return std::string{unnamed};
  std::string frame;
  for (std::string_view rest = name; !rest.empty();) {
    character one = take_character(rest);
    const bool is_first = frame.empty();
    const bool starts_escape =
        one.code == '\\' && rest.starts_with('x') && rest.size() >= 3 &&
        rest.substr(1, 2).find_first_not_of("0123456789abcdef") == std::string_view::npos;
    if (one.code == ';' || starts_escape || (one.code == ' ' && (is_first || rest.empty())) ||
        (is_first && (one.code == '#' || name == unnamed))) {
      one.valid = false;
    }
    one.printable() ? frame += one.bytes : frame += escaped(one);
  }
  if (ends_like_a_count(name)) frame += '_';
  return frame;
}

inline void write_folded_paths(writer& out, std::string_view root, const std::vector<call_node>& tree) {
  std::string path;
  std::vector<std::size_t> ends;  // Of each node's path.
  for (const call_node& node : tree) {
    const bool is_root = node.parent >= ends.size();
    path.resize(is_root ? 0 : ends[node.parent]);
    path.append(is_root ? "" : ";").append(folded_frame(node.name));
    ends.push_back(path.size());
    if (node.self_ns > 0) out << root << path << ' ' << node.self_ns << '\n';
  }
}

inline std::vector<call_node> stacks_without_tree(const profile& result) {
  profile derived;
  if (!result.sampling) derived.timeline = result.timeline;  // Or it would hold the timed steps alone.
  derive_from_events(derived);
  if (derived.call_tree.empty()) {
    for (const brick_stats& brick : result.bricks)
      derived.call_tree.push_back({.name = brick.name, .self_ns = brick.self_ns});
  }
  return std::move(derived.call_tree);
}

BRICKPROF_DETAIL_API void write_folded(writer& out, const profile& result) {
  // The format has no comments, so estimates stand on a frame that says so.
  const std::string root =
      !result.sampling ? ""
                       : concat({"(estimated from ", counted(result.sampling->timed_steps, "timed step"),
                                 ", +-", percent_text(result.sampling_error()), ");"});
  write_folded_paths(out, root, result.call_tree.empty() ? stacks_without_tree(result) : result.call_tree);
}

}  // namespace brickprof::inline v1::detail
