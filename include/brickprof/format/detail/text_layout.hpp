#pragma once
/// \file
/// Cells, bars and paragraphs of terminal text, with no heap.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include <brickprof/detail/numbers.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/writer.hpp>
#include <brickprof/vocabulary.hpp>

namespace brickprof::inline v1::detail {

inline constexpr std::size_t page_width = 100;
inline constexpr std::size_t bar_width = 16;

/// Text in at most `width` columns, 3 or more. It loses its middle, since names often differ at their ends.
struct shortened {
  std::string_view text;
  std::size_t width = 0;
};

/// Returns the columns that it took.
inline std::size_t write_shortened(writer& out, shortened from) {
  std::size_t left = terminal_width(from.text);
  std::size_t used = 0;
  if (left > from.width) {
    character next = take_character(from.text);
    for (; used + next.width() <= (from.width - 2) * 2 / 3; next = take_character(from.text)) {
      out << next;
      used += next.width();
    }
    left -= used + next.width();
    out << "..";
    for (used += 2; used + left > from.width;) left -= take_character(from.text).width();
  }
  out << terminal_text{from.text};
  return used + left;
}

inline writer& operator<<(writer& out, shortened from) {
  write_shortened(out, from);
  return out;
}

/// As long as `part` is of `largest`, and never empty for a part above 0.
constexpr std::string_view bar_text(std::uint64_t part, std::uint64_t largest) noexcept {
  const std::size_t size = (per_mille(part, largest) * bar_width + 500) / 1000;
  return {"################", part == 0 ? 0 : std::max<std::size_t>(size, 1)};
}

/// Writes `lead` and then the parts, a space between each two, wrapped and indented to line up after `lead`.
inline void write_paragraph(writer& out, std::string_view lead,
                            std::initializer_list<std::string_view> parts) {
  const std::size_t room = page_width - lead.size();
  std::size_t used = 0;
  out << lead;
  for (std::string_view rest : parts) {
    while (!rest.empty()) {
      const std::string_view word{rest.begin(), std::find(rest.begin(), rest.end(), ' ')};
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
      if (used > 0 && used + 1 + terminal_width(word) > room) {
        (out << '\n').repeat(' ', lead.size());
        used = 0;
      } else if (used > 0) {
        out << ' ';
        ++used;
      }
      used += write_shortened(out, {word, room});
    }
  }
  out << '\n';
}

inline void write_loss(writer& out, const loss& lost) {
  write_paragraph(
      out, "Lost: ", {grouped_text(lost.count), lost.what, lost.remedy.empty() ? "" : "-", lost.remedy});
}

inline void write_stopped_clock(writer& out) {
  out << "Warning: the clock never advanced, so there are counts and no times. Is its timer running?\n";
}

}  // namespace brickprof::inline v1::detail
