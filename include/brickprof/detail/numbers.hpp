#pragma once
/// \file
/// Integers and readable units as text, with no locale, heap or floating point.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace brickprof::inline v1::detail {

/// A number with its unit. What does not fit is dropped.
class short_text {
 public:
  constexpr short_text() noexcept = default;
  constexpr explicit short_text(std::string_view start) noexcept { *this += start; }

  constexpr short_text& operator+=(char byte) noexcept {
    if (size_ < bytes_.size()) bytes_[size_++] = byte;
    return *this;
  }

  constexpr short_text& operator+=(std::string_view more) noexcept {
    for (const char byte : more) *this += byte;
    return *this;
  }

  [[nodiscard]] constexpr std::string_view view() const noexcept { return {bytes_.data(), size_}; }
  constexpr operator std::string_view() const noexcept { return view(); }

 private:
  std::array<char, 39> bytes_{};
  std::uint8_t size_ = 0;
};

/// `value` over 10 to the power `decimals`: (1234, 2) is "12.34". `grouped` puts commas between thousands.
constexpr short_text decimal_text(std::uint64_t value, unsigned decimals, bool grouped = false) noexcept {
  std::array<char, 32> reversed{};
  std::size_t size = 0;
  for (unsigned place = 0; value != 0 || place <= decimals; ++place, value /= 10) {
    if (place == decimals && place > 0) reversed[size++] = '.';
    if (grouped && place > decimals && (place - decimals) % 3 == 0) reversed[size++] = ',';
    reversed[size++] = static_cast<char>('0' + value % 10);
  }
  short_text text;
  while (size > 0) text += reversed[--size];
  return text;
}

template <std::integral Integer>
constexpr short_text integer_text(Integer value) noexcept {
  const auto bits = static_cast<std::uint64_t>(value);
  if constexpr (std::signed_integral<Integer>) {
    if (value < 0) return short_text{"-"} += decimal_text(0 - bits, 0);
  }
  return decimal_text(bits, 0);
}

/// "1,234,567".
constexpr short_text grouped_text(std::uint64_t value) noexcept { return decimal_text(value, 0, true); }

/// Three significant digits in the largest unit that fits; each unit is 1000 of the one before.
constexpr short_text scaled_text(std::uint64_t value, std::span<const std::string_view> units) noexcept {
  std::uint64_t divisor = 1;
  std::size_t dropped = 0;
  const auto rounded = [&] { return value / divisor + (value % divisor >= divisor - divisor / 2 ? 1 : 0); };
  for (; rounded() >= 1000 && dropped < 3 * (units.size() - 1); ++dropped) divisor *= 10;
  const std::size_t unit = (dropped + 2) / 3;
  return decimal_text(rounded(), static_cast<unsigned>(3 * unit - dropped)) += units[unit];
}

/// "850 ns", "12.3 us", "1.20 ms", "4500 s", "12.5 d". At most 8 characters.
constexpr short_text duration_text(std::uint64_t nanoseconds) noexcept {
  constexpr std::array<std::string_view, 4> units{" ns", " us", " ms", " s"};
  constexpr std::uint64_t day = 86'400'000'000'000;
  if (nanoseconds < day) return scaled_text(nanoseconds, units);
  if (nanoseconds < 1000 * day) return decimal_text((nanoseconds + day / 20) / (day / 10), 1) += " d";
  return decimal_text(nanoseconds / day, 0) += " d";
}

/// "512 B", "4.10 kB": powers of 1000, like the GB/s beside them.
constexpr short_text bytes_text(std::uint64_t bytes) noexcept {
  constexpr std::array<std::string_view, 7> units{" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  return scaled_text(bytes, units);
}

/// Exact below ten million ("9,999,999"), then "10.0M". At most 9 characters.
constexpr short_text count_text(std::uint64_t count) noexcept {
  constexpr std::array<std::string_view, 7> units{"", "k", "M", "G", "T", "P", "E"};
  return count < 10'000'000 ? grouped_text(count) : scaled_text(count, units);
}

/// "1 brick", "1,024 bricks".
constexpr short_text counted(std::uint64_t count, std::string_view noun) noexcept {
  return ((count_text(count) += ' ') += noun) += count == 1 ? "" : "s";
}

/// Thousandths of `whole`, rounded. A part above the whole counts as the whole, and a whole of 0 gives 0.
constexpr std::uint32_t per_mille(std::uint64_t part, std::uint64_t whole) noexcept {
  if (part >= whole) return whole == 0 ? 0 : 1000;
  for (; whole >> 52U != 0; whole /= 2) part /= 2;
  return static_cast<std::uint32_t>((part * 1000 + whole / 2) / whole);
}

/// "12.3%".
constexpr short_text share_text(std::uint64_t part, std::uint64_t whole) noexcept {
  return decimal_text(per_mille(part, whole), 1) += '%';
}

}  // namespace brickprof::inline v1::detail
