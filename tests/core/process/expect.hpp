#pragma once
// Checks for code that runs where Catch2 cannot: before main, after it, and in plugins.

#include <cstdio>
#include <cstdlib>
#include <string>

#include <brickprof/live_source.hpp>

/// Ends the process unless a brick has this count and self time.
template <brickprof::profiler_like Profiler>
void expect_brick(Profiler& prof, const std::string& name, std::uint64_t count, std::uint64_t self) {
  brickprof::brick_view found;
  brickprof::live_source{prof}.for_each_brick([&](const brickprof::brick_view& brick) {
    if (brick.name == name) found = brick;
  });
  if (found.count == count && found.self == self) return;
  std::fprintf(stderr, "%s: count %s, self %s; expected %s and %s\n", name.c_str(),
               std::to_string(found.count).c_str(), std::to_string(found.self).c_str(),
               std::to_string(count).c_str(), std::to_string(self).c_str());
  std::_Exit(1);
}
