#pragma once
/// \file
/// Where the command's results go.

#include <cerrno>
#include <cstring>
#include <string>
#include <string_view>

#include <brickprof/output.hpp>
#include <brickprof/policies/sink/file.hpp>
#include <brickprof/policies/sink/standard_streams.hpp>

#include "commands.hpp"

namespace brickprof::command {

inline void check(const status& outcome) {
  if (!outcome) throw error{outcome.message()};
}

inline bool is_standard_output(std::string_view path) { return path.empty() || path == "-"; }

/// The shell has had its say about the name, so a `%` in it is no pattern.
inline std::string as_pattern(std::string_view path) {
  std::string pattern;
  for (const char byte : path) pattern.append(byte == '%' ? 2 : 1, byte);
  return pattern;
}

/// A reader of standard output that leaves early, as `head` does, has all that it wants.
template <class Source, format_for<Source, standard_output> Format>
void write(const Format& format, const Source& from, std::string_view path) {
  if (is_standard_output(path)) {
    standard_output terminal;
    const status written = write_document(format, from, terminal);
    if (!std::string_view{written.message()}.ends_with(std::strerror(EPIPE))) check(written);
  } else {
    file<> out{as_pattern(path)};
    check(write_document(format, from, out));
  }
}

}  // namespace brickprof::command
