#pragma once
/// \file
/// What the parts of the text report share: its width, its names, and text that wraps.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <brickprof/format/detail/text_layout.hpp>
#include <brickprof/format/detail/text_names.hpp>

namespace brickprof::inline v1::detail::plain_text {

struct page {
  writer& out;
  std::size_t width;
  report::short_names names{terminal_spelling};

  /// Writes the rest of a line that has `indent` columns already, and further lines with that indent. Only a
  /// word that is longer than a line is broken.
  void wrap(std::size_t indent, std::string_view text) const {
    const std::size_t room = width - std::min(indent, width - 2);
    std::size_t used = 0;
    const auto break_line = [&] {
      (out << '\n').repeat(' ', indent);
      used = 0;
    };
    while (!text.empty()) {
      std::string_view word = text.substr(0, text.find(' '));
      text.remove_prefix(std::min(word.size() + 1, text.size()));
      if (word.empty()) continue;
      if (used > 0 && used + 1 + terminal_width(word) > room) break_line();
      if (used > 0) {
        out << ' ';
        ++used;
      }
      while (!word.empty()) {
        const character one = take_character(word);
        if (used > 0 && used + one.width() > room) break_line();
        out << one;
        used += one.width();
      }
    }
    out << '\n';
  }

  /// The long names in the text read as they do in the tables.
  void paragraph(std::string_view lead, std::string_view text) const {
    out << lead;
    wrap(lead.size(), names.shown(text));
  }

  void left_out(std::size_t count) const {
    if (count > 0) out << "... and " << count_text(count) << " more\n";
  }
};

}  // namespace brickprof::inline v1::detail::plain_text
