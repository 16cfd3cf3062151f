#pragma once
/// \file
/// How the renderers of a report spell the names that they have shortened.

#include <cstddef>
#include <string>
#include <string_view>

#include <brickprof/format/detail/escaped.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/report/short_names.hpp>

namespace brickprof::inline v1::detail {

/// Nearly all names are plain ASCII, and need no decoding.
inline bool is_plain(std::string_view text) noexcept {
  for (const char byte : text) {
    if (byte < ' ' || byte > '~') return false;
  }
  return true;
}

inline std::string printable_text(std::string_view text) {
  return is_plain(text) ? std::string{text} : escaped(terminal_text{text});
}

inline std::size_t printed_width(std::string_view text) noexcept {
  return is_plain(text) ? text.size() : terminal_width(text);
}

inline constexpr report::spelling terminal_spelling{printable_text, printed_width};

}  // namespace brickprof::inline v1::detail
