#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace brickprof::inline v1::detail {

/// A copy of up to 63 bytes of text, cut between characters.
struct text_copy {
  char bytes[63];
  std::uint8_t size;

  static constexpr text_copy of(std::string_view text) noexcept {
    text_copy copy{};
    std::size_t kept = text.size();
    if (kept > sizeof(bytes)) {
      kept = sizeof(bytes);
      while (kept > sizeof(bytes) - 3 && (static_cast<unsigned char>(text[kept]) & 0xC0U) == 0x80U) --kept;
    }
    for (std::size_t at = 0; at < kept; ++at) copy.bytes[at] = text[at];
    copy.size = static_cast<std::uint8_t>(kept);
    return copy;
  }

  // With any other type of size, every file would pay for checking the constructor that takes iterators.
  [[nodiscard]] constexpr std::string_view view() const noexcept { return {bytes, std::size_t{size}}; }
};

}  // namespace brickprof::inline v1::detail
