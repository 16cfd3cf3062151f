#pragma once
// What a session takes from its process, and what it tells the person who runs it.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/format/escape.hpp>
#include <brickprof/format/writer.hpp>
#include <brickprof/policies/sink/standard_streams.hpp>
#include <brickprof/session/options.hpp>

namespace brickprof::inline v1::detail {

// Shared by a process's libraries, whatever their default visibility.
[[gnu::visibility("default")]] inline constinit std::atomic<std::uint64_t> sessions_made{0};
[[gnu::visibility("default")]] inline constinit std::atomic<std::uint64_t> sessions_given_output{0};
[[gnu::visibility("default")]] inline constinit std::atomic<bool> warned_of_switch{false};

/// For a failure that has no caller to go to.
inline void warn(std::string_view message) {
  standard_error out;
  static_cast<void>(
      write_buffered(out, [&](writer& to) { to << "brickprof: " << terminal_text{message} << '\n'; }));
}

inline std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

/// The paths in a list that commas separate, less the empty ones.
inline std::vector<std::string_view> split_paths(std::string_view list) {
  std::vector<std::string_view> paths;
  while (!list.empty()) {
    const std::string_view path = list.substr(0, list.find(','));
    list.remove_prefix(std::min(list.size(), path.size() + 1));
    if (!path.empty()) paths.push_back(path);
  }
  return paths;
}

/// The variable's files for the next session that takes them. Only the first gets them as they are, or
/// an application's session and its library's would overwrite each other.
inline std::string files_for_next_session(std::string_view files) {
  const std::uint64_t number = ++sessions_given_output;
  if (number == 1) return std::string{files};
  std::string own;
  for (const std::string_view path : split_paths(files)) {
    const std::size_t name = path.rfind('/') + 1;
    own.append(path.substr(0, name))
        .append("session" + std::to_string(number) + "-")
        .append(path.substr(name)) += ',';
  }
  return own;
}

/// Lays `BRICKPROF_OUTPUT` over the options, and returns whether the session is on.
inline bool apply_environment(session_options& options) {
  if (!options.environment) return !options.opt_in;
  const std::string output = environment_variable("BRICKPROF_OUTPUT");
  if (!output.empty()) options.output = files_for_next_session(output);
  const bool when_unset = !options.opt_in || !output.empty();

  const std::string given = environment_variable("BRICKPROF");
  std::string word = given;
  // Not tolower, which follows the locale.
  std::transform(word.begin(), word.end(), word.begin(), [](char byte) {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
  });
  if (word == "1" || word == "true" || word == "on") return true;
  if (word == "0" || word == "false" || word == "off") return false;
  if (!word.empty() && !warned_of_switch.exchange(true)) {
    warn("ignoring BRICKPROF=" + given + ": use 1, true, on, 0, false or off; profiling is " +
         (when_unset ? "on" : "off"));
  }
  return when_unset;
}

}  // namespace brickprof::inline v1::detail
