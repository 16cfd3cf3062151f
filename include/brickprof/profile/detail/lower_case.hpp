#pragma once
/// \file
/// ASCII case folding, for matching names and categories whatever the locale.

#include <string>
#include <string_view>

namespace brickprof::inline v1::detail {

constexpr char lower_case(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) letter = lower_case(letter);
  return lower;
}

}  // namespace brickprof::inline v1::detail
