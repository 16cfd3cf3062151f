#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/profile/detail/call_paths.hpp>
#include <brickprof/profile/order.hpp>

namespace brickprof::inline v1::detail {

BRICKPROF_DETAIL_API call_paths::call_paths(const std::vector<call_node>& start) { add(start); }

BRICKPROF_DETAIL_API std::uint32_t call_paths::child(std::uint32_t parent, std::string_view name) {
  const auto [found, is_new] =
      indices_.try_emplace({parent, std::string{name}}, static_cast<std::uint32_t>(nodes_.size()));
  if (is_new) {
    nodes_.push_back(
        {std::string{name}, parent, parent == call_node::no_parent ? 0 : nodes_[parent].depth + 1});
  }
  return found->second;
}

BRICKPROF_DETAIL_API std::vector<call_node> call_paths::tree() const {
  std::vector<std::vector<std::uint32_t>> children(nodes_.size());
  std::vector<std::uint32_t> pending;
  const auto lighter = [&](std::uint32_t a, std::uint32_t b) {
    return nodes_[a].total_ns < nodes_[b].total_ns;
  };
  for (auto index = static_cast<std::uint32_t>(nodes_.size()); index-- > 0;) {
    const call_node& node = nodes_[index];
    if (node.count == 0 && children[index].empty()) continue;
    (node.parent == call_node::no_parent ? pending : children[node.parent]).push_back(index);
  }
  sort_rows(pending, lighter);

  std::vector<call_node> ordered;
  std::vector<std::uint32_t> moved_to(nodes_.size());
  while (!pending.empty()) {
    const std::uint32_t index = pending.back();
    pending.pop_back();
    moved_to[index] = static_cast<std::uint32_t>(ordered.size());
    call_node& node = ordered.emplace_back(nodes_[index]);
    if (node.parent != call_node::no_parent) node.parent = moved_to[node.parent];
    sort_rows(children[index], lighter);
    pending.insert(pending.end(), children[index].begin(), children[index].end());
  }
  return ordered;
}

BRICKPROF_DETAIL_API void call_paths::combine(const std::vector<call_node>& other,
                                              std::uint64_t (*join)(std::uint64_t, std::uint64_t)) {
  std::vector<std::uint32_t> mine;
  for (const call_node& theirs : other) {
    mine.push_back(
        child(theirs.parent < mine.size() ? mine[theirs.parent] : call_node::no_parent, theirs.name));
    call_node& node = nodes_[mine.back()];
    for (const auto sum : {&call_node::count, &call_node::total_ns, &call_node::self_ns}) {
      node.*sum = join(node.*sum, theirs.*sum);
    }
  }
}

}  // namespace brickprof::inline v1::detail
