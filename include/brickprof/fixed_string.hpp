#pragma once
/// \file
/// A string literal as a template argument.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <string_view>

namespace brickprof::inline v1 {

template <std::size_t Size>
struct fixed_string {
  char bytes[Size]{};

  constexpr fixed_string(const char (&literal)[Size]) noexcept {
    for (std::size_t at = 0; at < Size; ++at) bytes[at] = literal[at];
  }

  /// Its bytes are followed by a zero.
  [[nodiscard]] constexpr std::string_view view() const noexcept { return {bytes, Size - 1}; }
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
