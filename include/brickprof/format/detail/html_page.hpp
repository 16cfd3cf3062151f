#pragma once
/// \file
/// What the parts of the HTML report share.

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/format/detail/text_names.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/writer.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1::detail::html {

/// The hue of what is no brick.
inline constexpr int plain_hue = 218;

/// `number` counts the sections with this id, from 1.
inline std::string numbered_id(std::string_view id, std::size_t number) {
  return number == 1 ? std::string{id} : concat({id, "-", integer_text(number)});
}

class page {
 public:
  writer& out;
  const profile& run;

  report::short_names names{terminal_spelling};  ///< The style wraps them: cutting could leave two alike.

  page(writer& to, const profile& of, const report::document& report) : out(to), run(of) {
    names.add(report, /*by_column=*/false);
    for (const brick_stats& brick : run.bricks) {
      names.add(brick.name);
      names.add(brick.category);
    }
    for (const call_node& node : run.call_tree) names.add(node.name);
    names.shorten(60);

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

  /// Shorter forms for a chart's labels, which cannot wrap. None reads like another brick's whole name.
  [[nodiscard]] report::short_names labels(const std::vector<std::string_view>& wanted,
                                           std::size_t width) const {
    report::short_names forms{terminal_spelling};
    for (const std::string_view name : wanted) forms.add(name);
    for (const brick_stats& brick : run.bricks) {
      if (printed_width(brick.name) <= width) forms.add(brick.name);
    }
    forms.shorten(width);
    return forms;
  }

  /// A name, or a sentence with names in it. What was shortened takes the focus, which shows it whole.
  writer& named(std::string_view text) const {
    const std::string shown = names.shown(text);
    if (shown == printable_text(text)) return out << html_text{shown};
    return out << R"(<span class="name" tabindex="0" title=")" << html_text{text} << "\">" << html_text{shown}
               << "</span>";
  }

  /// Opens a card, which `end_section` closes.
  void begin_section(std::string_view id, std::string_view title, std::string_view remark = {}) const {
    out << "<section id=\"" << id << "\"><h2>";
    named(title) << "</h2>\n";
    if (!remark.empty()) out << "<p class=\"dim\">" << html_text{remark} << "</p>\n";
  }

  /// A card that only says why it has nothing to show.
  void empty_section(std::string_view id, std::string_view title, std::string_view reason) const {
    begin_section(id, title, run.clock_stopped ? "The clock never advanced, so there are no times." : reason);
    end_section();
  }

  void end_section() const { out << "</section>\n"; }

 private:
  std::map<std::string_view, int> hues_;
  std::map<std::string_view, int> groups_;
};

}  // namespace brickprof::inline v1::detail::html
