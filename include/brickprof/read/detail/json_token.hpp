#pragma once
/// \file
/// JSON values as text. A double cannot hold a fractional time near 1.7e15, so numbers stay digits.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>

#include <brickprof/detail/finite.hpp>

namespace brickprof::inline v1::detail {

constexpr bool is_json_space(char byte) noexcept {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

constexpr bool is_decimal_digit(char byte) noexcept { return byte >= '0' && byte <= '9'; }

/// Empty unless all of the text is one finite number of this type.
template <class Number>
  requires std::integral<Number> || std::floating_point<Number>
std::optional<Number> whole_number(std::string_view text) noexcept {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  if constexpr (std::floating_point<Number>) {
    if (!is_finite(number)) return std::nullopt;
  }
  return number;
}

/// The number times 10 to the `shift`, rounded to nearest. Empty for other text, and past ±2⁶².
inline std::optional<std::int64_t> scaled_decimal(std::string_view text, int shift) noexcept {
  constexpr std::uint64_t largest = (std::uint64_t{1} << 62U) - 1;
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const auto take_digits = [&text] {
    std::size_t size = 0;
    while (size < text.size() && is_decimal_digit(text[size])) ++size;
    const std::string_view digits = text.substr(0, size);
    text.remove_prefix(size);
    return digits;
  };
  const std::string_view whole = take_digits();
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits();
  }
  if (text.starts_with('e') || text.starts_with('E')) {
    const auto exponent = whole_number<std::int16_t>(text.substr(text.substr(1).starts_with('+') ? 2 : 1));
    if (!exponent) return std::nullopt;
    shift += *exponent;
  } else if (!text.empty()) {
    return std::nullopt;
  }
  if (whole.empty()) return std::nullopt;

  const auto digit = [&](std::size_t at) -> std::uint64_t {
    if (at < whole.size()) return static_cast<std::uint64_t>(whole[at] - '0');
    at -= whole.size();
    return at < fraction.size() ? static_cast<std::uint64_t>(fraction[at] - '0') : 0;
  };
  const std::ptrdiff_t kept = static_cast<std::ptrdiff_t>(whole.size()) + shift;
  if (kept < 0) return 0;
  std::uint64_t number = 0;
  for (std::size_t at = 0; at < static_cast<std::size_t>(kept); ++at) {
    if (number > largest / 10) return std::nullopt;
    number = number * 10 + digit(at);
  }
  if (digit(static_cast<std::size_t>(kept)) >= 5) ++number;
  if (number > largest) return std::nullopt;
  return negative ? -static_cast<std::int64_t>(number) : static_cast<std::int64_t>(number);
}

/// One value. Its text lives until the parser moves on to another stretch of the input.
struct json_token {
  enum class type : std::uint8_t { absent, number, boolean, string, container };

  type is = type::absent;      ///< `null` is absent.
  std::string_view text = {};  ///< A string's is unescaped; a container's is its JSON.

  explicit operator bool() const noexcept { return is != type::absent; }

  /// Some tools write numbers as strings, and some write integers as `7.0`.
  [[nodiscard]] std::optional<std::int64_t> integer() const noexcept {
    if (const auto plain = whole_number<std::int64_t>(text)) return plain;
    const std::optional<double> real = whole_number<double>(text);
    return real && std::trunc(*real) == *real ? scaled_decimal(text, 0) : std::nullopt;
  }

  /// 0 unless it is an integer that is not negative.
  [[nodiscard]] std::uint64_t natural() const noexcept {
    if (const auto plain = whole_number<std::uint64_t>(text)) return *plain;
    return static_cast<std::uint64_t>(std::max<std::int64_t>(integer().value_or(0), 0));
  }

  [[nodiscard]] std::optional<std::int64_t> microseconds_as_ns() const noexcept {
    return scaled_decimal(text, 3);
  }
};

}  // namespace brickprof::inline v1::detail
