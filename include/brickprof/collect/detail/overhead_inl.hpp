#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <brickprof/collect/detail/overhead.hpp>

namespace brickprof::inline v1::detail {

BRICKPROF_DETAIL_API double median_of(std::span<std::uint64_t> rounds) {
  const auto middle = rounds.begin() + std::ssize(rounds) / 2;
  std::nth_element(rounds.begin(), middle, rounds.end());
  return static_cast<double>(*middle);
}

}  // namespace brickprof::inline v1::detail
