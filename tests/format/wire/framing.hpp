#pragma once

#include <cstdint>
#include <string>

#include <brickprof/format/detail/wire_layout.hpp>

namespace wire_test {

/// A frame with a right checksum around any body.
inline std::string framed(std::string body) {
  brickprof::detail::wire::checksum sum;
  for (const char each : body) sum.add(static_cast<std::uint8_t>(each));
  for (unsigned shift = 0; shift < 32; shift += 8) body += static_cast<char>(sum.value() >> shift);
  std::string frame = "\xC0";
  for (const char each : body) frame += {'\xC1', static_cast<char>(each ^ 0x20)};
  return frame + '\xC0';
}

}  // namespace wire_test
