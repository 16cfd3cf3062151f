#pragma once
/// \file
/// Joins the slices that are written in two parts, a begin and an end.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include <brickprof/read/detail/chrome_draft.hpp>

namespace brickprof::inline v1::detail {

struct chrome_edge {
  std::int64_t time = 0;
  std::size_t name_hash = 0;                         ///< 0 without a name.
  std::optional<std::size_t> begins = std::nullopt;  ///< The index of its event; empty for an end.
  std::uint32_t first_argument = 0;                  ///< An end's own.
  std::uint32_t argument_count = 0;
};

/// True if every end follows a begin that is no later, as the edges stand.
inline bool pair_as_written(const std::vector<chrome_edge>& list) {
  std::vector<std::int64_t> open;
  for (const chrome_edge& each : list) {
    if (each.begins) {
      open.push_back(each.time);
    } else if (open.empty() || open.back() > each.time) {
      return false;
    } else {
      open.pop_back();
    }
  }
  return true;
}

inline void close_slice(chrome_draft& draft, const chrome_edge& begin, const chrome_edge& end) {
  event& slice = draft.events()[*begin.begins];
  slice.duration = time_between(begin.time, end.time);
  if (end.argument_count == 0) return;
  draft.reopen_arguments(slice);
  std::vector<argument>& arguments = draft.result.timeline.arguments;
  for (std::uint32_t at = 0; at < end.argument_count; ++at)
    arguments.push_back(arguments[end.first_argument + at]);
  slice.argument_count += end.argument_count;
  draft.share_arguments(slice);
}

/// \param edges Those under one key nest.
inline void pair_edges(chrome_draft& draft, name_map<std::vector<chrome_edge>>& edges) {
  constexpr std::size_t search_depth = 64;
  std::uint64_t unclosed = 0;
  std::uint64_t unopened = 0;
  for (auto& [key, list] : edges) {
    if (!pair_as_written(list)) {
      sort_rows(list, [](const chrome_edge& a, const chrome_edge& b) { return a.time < b.time; });
    }
    std::vector<const chrome_edge*> open;
    for (const chrome_edge& each : list) {
      if (each.begins) {
        open.push_back(&each);
      } else if (open.empty()) {
        ++unopened;
      } else {
        const auto last = open.rbegin() + static_cast<std::ptrdiff_t>(std::min(open.size(), search_depth));
        auto begin = std::find_if(open.rbegin(), last,
                                  [&](const chrome_edge* one) { return one->name_hash == each.name_hash; });
        if (begin == last || each.name_hash == 0) begin = open.rbegin();
        close_slice(draft, **begin, each);
        open.erase(std::next(begin).base());
      }
    }
    for (const chrome_edge* begin : open) close_slice(draft, *begin, {draft.latest});
    unclosed += open.size();
  }
  draft.warn(unclosed, "slice never ends; it is closed at the trace's last time.",
             "slices never end; they are closed at the trace's last time.");
  draft.warn(unopened, "slice ends without a beginning, and is left out.",
             "slices end without a beginning, and are left out.");
}

}  // namespace brickprof::inline v1::detail
