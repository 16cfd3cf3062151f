#pragma once
// What the writer and the reader of brickprof's Chrome traces agree on.

namespace brickprof::inline v1::detail {

inline constexpr int chrome_version = 1;

}  // namespace brickprof::inline v1::detail
