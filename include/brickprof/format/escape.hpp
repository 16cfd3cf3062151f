#pragma once
/// \file
/// Any bytes as valid JSON, CSV, HTML and terminal text: `out << json_string{name}`.
///
/// A byte that is not part of valid UTF-8 becomes the four characters `\xNN` in every format, so names that
/// differ only there stay apart. Control characters do too, except in JSON, which can hold them.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <brickprof/format/writer.hpp>

namespace brickprof::inline v1::detail {

/// One UTF-8 sequence, or one byte that starts none.
struct character {
  std::string_view bytes;
  char32_t code = 0;
  bool valid = false;

  /// False for what could move a cursor, break a line or reorder the text around it.
  [[nodiscard]] constexpr bool printable() const noexcept {
    return valid && code >= 0x20 && !within(0x7F, 0x9F) && !within(0x2028, 0x202E) && !within(0x2066, 0x2069);
  }

  /// Terminal columns once escaped. Never too few: marks that combine count as one.
  [[nodiscard]] constexpr std::size_t width() const noexcept {
    if (!printable()) return 4 * bytes.size();
    const bool wide = within(0x1100, 0x115F) || within(0x231A, 0x23F3) || within(0x25FD, 0x27BF) ||
                      within(0x2B1B, 0x2B55) || within(0x2E80, 0xD7A3) || within(0xF900, 0xFAFF) ||
                      within(0xFE10, 0xFE6F) || within(0xFF00, 0xFF60) || within(0xFFE0, 0xFFE6) ||
                      code >= 0x16FE0;
    return wide ? 2 : 1;
  }

 private:
  [[nodiscard]] constexpr bool within(char32_t first, char32_t last) const noexcept {
    return code >= first && code <= last;
  }
};

/// Removes the first character from `text`, which is not empty.
constexpr character take_character(std::string_view& text) noexcept {
  const auto lead = static_cast<unsigned char>(text[0]);
  character taken{{text.begin(), text.begin() + 1}, lead, lead < 0x80};
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead >= 0xC2 && lead <= 0xF4 && size <= text.size()) {
    char32_t code = lead & (0x7FU >> size);
    bool valid = true;
    for (std::size_t at = 1; at < size; ++at) {
      const auto byte = static_cast<unsigned char>(text[at]);
      valid = valid && byte >> 6U == 2;
      code = code << 6U | (byte & 0x3FU);
    }
    const bool overlong = code < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (valid && !overlong && !surrogate && code <= 0x10FFFF)
      taken = {{text.begin(), text.begin() + size}, code, true};
  }
  text.remove_prefix(taken.bytes.size());
  return taken;
}

inline void write_hex_byte(writer& out, char32_t byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  out << digits[byte >> 4U & 15U] << digits[byte & 15U];
}

inline writer& operator<<(writer& out, const character& one) {
  if (one.printable()) return out << one.bytes;
  for (const char byte : one.bytes) write_hex_byte(out << "\\x", static_cast<unsigned char>(byte));
  return out;
}

/// One line of printable UTF-8.
struct terminal_text {
  std::string_view text;
};

inline writer& operator<<(writer& out, terminal_text from) {
  while (!from.text.empty()) out << take_character(from.text);
  return out;
}

/// The columns that `terminal_text` takes.
constexpr std::size_t terminal_width(std::string_view text) noexcept {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

/// A JSON string, with its quotes.
struct json_string {
  std::string_view text;
};

inline writer& operator<<(writer& out, json_string from) {
  out << '"';
  while (!from.text.empty()) {
    const character one = take_character(from.text);
    if (!one.valid || one.code == '"' || one.code == '\\') {
      out << '\\' << one;
    } else if (one.printable()) {
      out << one.bytes;
    } else {
      write_hex_byte(out << "\\u", one.code >> 8U);
      write_hex_byte(out, one.code);
    }
  }
  return out << '"';
}

/// A quoted CSV field. What a spreadsheet would run as a formula gets a leading apostrophe.
struct csv_field {
  std::string_view text;
};

inline writer& operator<<(writer& out, csv_field from) {
  out << '"';
  for (const char byte : from.text) {
    if (byte == '=' || byte == '+' || byte == '-' || byte == '@') out << '\'';
    if (byte != ' ') break;
  }
  while (!from.text.empty()) {
    const character one = take_character(from.text);
    if (one.code == '"') out << '"';
    out << one;
  }
  return out << '"';
}

/// The content of an element or of a quoted attribute, in HTML or SVG.
struct html_text {
  std::string_view text;
};

inline writer& operator<<(writer& out, html_text from) {
  while (!from.text.empty()) {
    const character one = take_character(from.text);
    switch (one.code) {
      case '&': out << "&amp;"; break;
      case '<': out << "&lt;"; break;
      case '>': out << "&gt;"; break;
      case '"': out << "&quot;"; break;
      case '\'': out << "&#39;"; break;
      default: out << one;
    }
  }
  return out;
}

}  // namespace brickprof::inline v1::detail

#endif
#include <brickprof/detail/epilogue.hpp>
