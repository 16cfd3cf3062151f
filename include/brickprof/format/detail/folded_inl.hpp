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

/// The format has no quoting: a semicolon would split the frame, and readers trim spaces and skip comments.
inline std::string folded_frame(std::string_view name) {
  if (name.empty()) return "(unnamed)";
  const std::string printable = escaped(terminal_text{name});
  std::string frame;
  for (std::size_t at = 0; at < printable.size(); ++at) {
    const char byte = printable[at];
    const bool at_edge = at == 0 || at + 1 == printable.size();
    if (byte == ';' || (byte == ' ' && at_edge) || (byte == '#' && at == 0)) {
      frame += escaped(character{{&byte, 1}});
    } else {
      frame += byte;
    }
  }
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
