#pragma once
/// \file
/// Escaped text as a string.

#include <string>

#include <brickprof/format/string_output.hpp>
#include <brickprof/format/writer.hpp>

namespace brickprof::inline v1::detail {

/// For `json_string`, `terminal_text` and their like.
template <class Escape>
  requires requires(writer& out, const Escape& from) { out << from; }
std::string escaped(const Escape& from) {
  std::string text;
  string_output out{text};
  buffered_writer<256> to{out};
  static_cast<writer&>(to) << from;
  static_cast<void>(to.flush());
  return text;
}

}  // namespace brickprof::inline v1::detail
