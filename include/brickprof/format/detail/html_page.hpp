#pragma once
/// \file
/// What the parts of the HTML report share.

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/writer.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1::detail::html {

/// The hue of what is no brick.
inline constexpr int plain_hue = 218;

/// A name's first characters, and "..." if it has more.
inline std::string start_of(std::string_view name, std::size_t characters) {
  std::string_view rest = name;
  for (; characters > 0 && !rest.empty(); --characters) take_character(rest);
  return concat({name.substr(0, name.size() - rest.size()), rest.empty() ? "" : "..."});
}

class page {
 public:
  writer& out;
  const profile& run;

  page(writer& to, const profile& of) : out(to), run(of) {
    // The heaviest categories get the hues that differ most.
    constexpr std::array hues{218, 28, 152, 330, 268, 48, 186, 4, 96, 300};
    for (const brick_stats& brick : run.bricks) {
      const std::string_view group = brick.category.empty() ? brick.name : brick.category;
      hues_[brick.name] = groups_.try_emplace(group, hues[groups_.size() % hues.size()]).first->second;
    }
  }

  /// One colour for a category and its bricks, all over the page.
  [[nodiscard]] int hue(std::string_view brick_or_category) const {
    for (const auto* known : {&hues_, &groups_}) {
      if (const auto found = known->find(brick_or_category); found != known->end()) return found->second;
    }
    return plain_hue;
  }

  /// Opens a card, which `end_section` closes.
  void begin_section(std::string_view id, std::string_view title, std::string_view remark = {}) const {
    out << "<section id=\"" << id << "\"><h2>" << html_text{title} << "</h2>\n";
    if (!remark.empty()) out << "<p class=\"dim\">" << html_text{remark} << "</p>\n";
  }

  void end_section() const { out << "</section>\n"; }

 private:
  std::map<std::string_view, int> hues_;
  std::map<std::string_view, int> groups_;
};

}  // namespace brickprof::inline v1::detail::html
