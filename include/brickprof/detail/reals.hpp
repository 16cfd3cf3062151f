#pragma once
/// \file
/// Real numbers as text, with no locale, and never "nan" or "inf".

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <limits>
#include <string_view>

#include <brickprof/detail/finite.hpp>
#include <brickprof/detail/numbers.hpp>

namespace brickprof::inline v1::detail {

constexpr double real(std::uint64_t whole) noexcept { return static_cast<double>(whole); }

constexpr double ratio_or_zero(double part, double whole) noexcept { return whole > 0 ? part / whole : 0; }

/// NaN becomes 0, and an infinity the largest number of its sign.
constexpr double made_finite(double value) noexcept {
  if (is_finite(value)) return value;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  if (bits << 12U != 0) return 0;
  return bits >> 63U == 0 ? std::numeric_limits<double>::max() : std::numeric_limits<double>::lowest();
}

template <class... Style>
short_text to_chars_text(double value, Style... style) noexcept {
  std::array<char, 39> bytes{};
  return short_text{
      {bytes.data(), std::to_chars(bytes.data(), bytes.data() + bytes.size(), value, style...).ptr}};
}

/// The shortest text that reads back as the same number: valid in JSON and CSV. From 10¹⁵ on it has an
/// exponent, because parsers take bare digits for an integer and refuse one that is wider than 64 bits.
inline short_text real_text(double value) noexcept {
  value = made_finite(value);
  const double size = value < 0 ? -value : value;
  if (size >= 1e15) return to_chars_text(value, std::chars_format::scientific);
  return size >= 1 ? to_chars_text(value, std::chars_format::fixed) : to_chars_text(value);
}

/// With up to 9 decimals: (1.5, 2) is "1.50". From 10¹⁵ on, with an exponent.
inline short_text fixed_text(double value, int decimals) noexcept {
  value = made_finite(value);
  const bool huge = value <= -1e15 || value >= 1e15;
  return to_chars_text(value, huge ? std::chars_format::scientific : std::chars_format::fixed, decimals);
}

/// The nearest integer from 0 to the largest there is.
constexpr std::uint64_t rounded(double value) noexcept {
  value = made_finite(value);
  if (value >= 0x1p64) return std::numeric_limits<std::uint64_t>::max();
  if (value <= 0) return 0;
  const auto whole = static_cast<std::uint64_t>(value);
  return value - static_cast<double>(whole) < 0.5 ? whole : whole + 1;
}

/// Three significant digits for a person: "0.0123", "4.50", "12", "1.23k", "45.6M". At most 10 characters.
inline short_text readable_text(double value) noexcept {
  constexpr std::array<std::string_view, 7> units{"", "k", "M", "G", "T", "P", "E"};
  value = made_finite(value);
  const double size = value < 0 ? -value : value;
  if (size >= 1e19 || (size > 0 && size < 0.001))
    return to_chars_text(value, std::chars_format::scientific, 2);
  short_text text{value < 0 ? "-" : ""};
  if (size >= 1000) return text += scaled_text(static_cast<std::uint64_t>(size), units);
  if (size >= 99.95 || size == static_cast<double>(rounded(size)))
    return text += scaled_text(rounded(size), units);
  unsigned decimals = 0;
  double digits = size;
  for (; digits < 99.95; digits *= 10) ++decimals;
  return text += decimal_text(rounded(digits), decimals);
}

/// A duration that is no whole number of nanoseconds, such as a mean.
inline short_text time_text(double nanoseconds) noexcept { return duration_text(rounded(nanoseconds)); }

/// A fraction of 1 as "12.3%".
inline short_text percent_text(double fraction) noexcept { return fixed_text(fraction * 100, 1) += '%'; }

/// A value in a column's or a metric's unit: "ns" and "B" are scaled and "%" is a fraction of 1. Any other
/// unit is left for the caller to escape and show.
inline short_text quantity_text(double value, std::string_view unit) noexcept {
  if (unit == "%") return percent_text(value);
  if (unit != "ns" && unit != "B") return readable_text(value);
  const std::uint64_t size = rounded(value < 0 ? -value : value);
  return short_text{value < 0 && size > 0 ? "-" : ""} += unit == "B" ? bytes_text(size) : duration_text(size);
}

}  // namespace brickprof::inline v1::detail
