#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <brickprof/profile/collectives.hpp>

namespace brickprof::inline v1 {

BRICKPROF_DETAIL_API bool is_collective(std::string_view name) {
  constexpr std::array<std::string_view, 6> words{"allreduce",     "allgather", "alltoall",
                                                  "reducescatter", "nccl",      "gloo:"};
  std::string plain;
  for (const char letter : name) {
    if (letter != '_' && letter != '-' && letter != ' ')
      plain += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return plain.find(word) != std::string::npos; });
}

}  // namespace brickprof::inline v1
