#pragma once
/// \file
/// The HTML report's flame graph.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/format/detail/html_page.hpp>
#include <brickprof/profile/detail/call_paths.hpp>

namespace brickprof::inline v1::detail::html {

/// What stands in for a call tree: each category with its bricks' self times.
inline std::vector<call_node> category_tree(const profile& run) {
  detail::call_paths paths;
  for (const brick_stats& brick : run.bricks) {
    std::uint32_t parent = call_node::no_parent;
    if (!brick.category.empty()) {
      parent = paths.child(parent, brick.category);
      paths[parent].total_ns += brick.self_ns;
    }
    call_node& node = paths[paths.child(parent, brick.name)];
    node.count = brick.count;
    node.total_ns = node.self_ns = brick.self_ns;
  }
  return paths.tree();
}

/// Each node's width, then the whole graph's. A scope that is still open is as wide as its children.
inline std::vector<double> frame_widths(const std::vector<call_node>& tree) {
  std::vector<double> widths(tree.size() + 1);
  for (std::size_t at = tree.size(); at-- > 0;) {
    widths[at] = std::max(widths[at], real(tree[at].total_ns));
    widths[tree[at].parent < at ? tree[at].parent : tree.size()] += widths[at];
  }
  return widths;
}

inline void write_frame(const page& to, const call_node& node, std::uint32_t depth, double left, double width,
                        double all, std::string_view brief = {}, std::string_view tiny = {}) {
  to.out << "<button style=\"left:" << fixed_text(100 * left / all, 6)
         << "%;width:" << fixed_text(100 * width / all, 6) << "%;--depth:" << depth
         << ";--hue:" << to.hue(node.name) << "\" title=\"" << html_text{node.name} << "&#10;"
         << time_text(width) << ", " << percent_text(width / all);
  if (node.count > 0)
    to.out << "; self " << duration_text(node.self_ns) << "; calls " << count_text(node.count);
  const std::string name = to.names.shown(node.name);
  if (!brief.empty() && brief != name) to.out << "\" data-brief=\"" << html_text{brief};
  if (tiny != brief) to.out << "\" data-tiny=\"" << html_text{tiny};
  to.out << "\">" << html_text{name} << "</button>\n";
}

inline void write_flame(const page& to) {
  // These keep a page usable, whatever a trace holds.
  constexpr double narrowest = 1e-4;
  constexpr std::uint32_t deepest = 100;
  constexpr std::size_t most_frames = 20'000;

  const bool has_tree = !to.run.call_tree.empty();
  const std::vector<call_node> stand_in = has_tree ? std::vector<call_node>{} : category_tree(to.run);
  const std::vector<call_node>& tree = has_tree ? to.run.call_tree : stand_in;
  const std::vector<double> widths = frame_widths(tree);
  const double all = widths.back();
  if (all <= 0) {
    return to.empty_section(
        "flame", "Flame graph",
        to.run.bricks.empty() ? "No brick was recorded." : "No brick took time on the host.");
  }

  double least = narrowest * all;
  const auto is_shown = [&](std::size_t at) { return widths[at] >= least && tree[at].depth < deepest; };
  std::uint32_t levels = 0;
  std::size_t shown = 0;
  for (;; least *= 2) {
    levels = 1;
    shown = 0;
    for (std::size_t at = 0; at < tree.size(); ++at) {
      if (!is_shown(at)) continue;
      ++shown;
      levels = std::max(levels, tree[at].depth + 2);
    }
    if (shown <= most_frames) break;
  }

  to.begin_section("flame", "Flame graph",
                   concat({has_tree ? "Call paths, summed over threads."
                                    : "Self time by category: storage::call_tree would give the call paths.",
                           " Choose a frame to zoom in, and the top one or Escape to zoom out.",
                           shown == tree.size() ? ""
                                                : concat({" Frames too narrow or too deep to draw: ",
                                                          count_text(tree.size() - shown), "."})}));
  to.out << R"(<div class="scroll"><div class="flame" style="--levels:)" << levels << "\">\n";
  write_frame(to, {"(all)"}, 0, 0, all, all);
  // The script labels a frame with the longest form that fits. Slivers have none but the table's.
  std::vector<std::string_view> labelled;
  const auto is_labelled = [&](std::size_t at) { return is_shown(at) && widths[at] >= all / 1000; };
  for (std::size_t at = 0; at < tree.size(); ++at) {
    if (is_labelled(at)) labelled.push_back(tree[at].name);
  }
  const report::short_names brief = to.labels(labelled, 28);
  const report::short_names tiny = to.labels(labelled, 16);
  std::vector<double> next_left(widths.size());
  for (std::size_t at = 0; at < tree.size(); ++at) {
    double& beside = next_left[tree[at].parent < at ? tree[at].parent : tree.size()];
    next_left[at] = beside;
    beside += widths[at];
    if (!is_shown(at)) continue;
    const call_node& node = tree[at];
    write_frame(to, node, node.depth + 1, next_left[at], widths[at], all,
                is_labelled(at) ? brief.shown(node.name) : "", is_labelled(at) ? tiny.shown(node.name) : "");
  }
  to.out << "</div></div>\n";
  to.end_section();
}

}  // namespace brickprof::inline v1::detail::html
