#pragma once
// What the writer and the reader of brickprof's Chrome traces agree on.

#include <string_view>

#include <brickprof/vocabulary.hpp>

namespace brickprof::inline v1::detail {

inline constexpr int chrome_version = 1;

/// What the user says limits a brick.
struct brick_label {
  std::string_view brick;
  bottleneck bound_by = bottleneck::unknown;
};

}  // namespace brickprof::inline v1::detail
