// Any bytes must give a message or a profile, and a profile must survive being written again.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include <brickprof/format/string_output.hpp>
#include <brickprof/format/wire.hpp>
#include <brickprof/read/wire.hpp>

#include "framing.hpp"

namespace bp = brickprof;

namespace {

void try_capture(std::string_view bytes) {
  bp::profile result;
  if (!bp::read_wire(bytes, result)) return;
  std::string again;
  bp::string_output out{again};
  bp::profile copy;
  if (!bp::format::wire{}.write(result, out) || !bp::read_wire(again, copy)) std::abort();
  if (copy.timeline.events.size() != result.timeline.events.size()) std::abort();
}

/// A fuzzer would never guess a checksum, so each piece is given its right one.
std::string with_right_checksums(std::string_view bytes) {
  std::string mended;
  std::string body;
  bool escaped = false;
  for (const char each : bytes) {
    if (each == '\xC0') {
      if (body.size() > 4) mended += wire_test::framed(body.substr(0, body.size() - 4));
      body.clear();
    } else if (each != '\xC1') {
      body += static_cast<char>(escaped ? each ^ 0x20 : each);
    }
    escaped = each == '\xC1';
  }
  return mended;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes{reinterpret_cast<const char*>(data), size};
  try_capture(bytes);
  try_capture(with_right_checksums(bytes));
  return 0;
}
