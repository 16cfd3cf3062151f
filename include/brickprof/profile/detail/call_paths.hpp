#pragma once
/// \file
/// Builds a call tree.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/stats.hpp>

namespace brickprof::inline v1::detail {

/// A call tree under construction, in which equal paths are one node. Nothing here recurses.
class call_paths {
 public:
  call_paths() = default;
  BRICKPROF_DETAIL_API explicit call_paths(const std::vector<call_node>& start);

  /// The index of the child of `parent` with this name, which is added if it is new.
  BRICKPROF_DETAIL_API std::uint32_t child(std::uint32_t parent, std::string_view name);

  call_node& operator[](std::uint32_t index) { return nodes_[index]; }

  void add(const std::vector<call_node>& other) { combine(other, saturating_add); }
  void subtract(const std::vector<call_node>& other) { combine(other, saturating_sub); }

  /// The nodes in the order of `profile::call_tree`, without branches in which no call has ended.
  [[nodiscard]] BRICKPROF_DETAIL_API std::vector<call_node> tree() const;

 private:
  BRICKPROF_DETAIL_API void combine(const std::vector<call_node>& other,
                                    std::uint64_t (*join)(std::uint64_t, std::uint64_t));

  std::vector<call_node> nodes_;
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> indices_;
};

}  // namespace brickprof::inline v1::detail

#if !BRICKPROF_COMPILED
#include <brickprof/profile/detail/call_paths_inl.hpp>
#endif
