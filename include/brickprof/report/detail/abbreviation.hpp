#pragma once
/// \file
/// Cuts one name to a width, and keeps the words that it is told to.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/report/short_names.hpp>

namespace brickprof::inline v1::detail::report {

constexpr bool is_digit(char byte) noexcept { return byte >= '0' && byte <= '9'; }
constexpr bool is_lower(char byte) noexcept { return byte >= 'a' && byte <= 'z'; }
constexpr bool in_word(char byte) noexcept {
  return is_digit(byte) || is_lower(byte) || (byte >= 'A' && byte <= 'Z');
}
constexpr bool in_identifier(char byte) noexcept { return in_word(byte) || byte == '_'; }

class abbreviation {
 public:
  std::string text;  ///< The whole name, printable.
  std::size_t widest;

  abbreviation(std::string printable, std::size_t most, spelling spelt)
      : text(std::move(printable)), widest(most), spelt_(spelt) {
    const std::size_t suffix = std::min(text.find(".py("), text.find(".py:"));
    if (suffix == none) return;
    file_ = {text.find_last_of("/\\ ", suffix) + 1, suffix + 3};
  }

  /// From now on, keeps the word at this byte if there is room. Earlier words come first.
  void pin(std::size_t at) {
    if (at >= text.size()) return;
    const std::size_t reach = widest / 3;
    span word{at, at};
    while (word.begin > 0 && at - word.begin < reach && in_word(text[word.begin - 1])) --word.begin;
    if (!in_word(text[at])) word.begin = at;
    while (is_inside_character(word.begin)) --word.begin;
    do ++word.end;
    while (is_inside_character(word.end) ||
           (word.end < text.size() && word.end - word.begin <= widest / 2 && in_word(text[word.end])));
    if (pins_.size() < 2 || pins_.back().begin != word.begin) return pins_.push_back(word);
    // It did not fit the last time, so the first word gives up a third.
    span& first = pins_[0];
    first.end -= (first.end - first.begin) / 3;
    while (is_inside_character(first.end)) ++first.end;
  }

  /// The words that `cut` must choose from. A Python frame has none: its file and its function say enough.
  [[nodiscard]] std::vector<std::string_view> words() {
    std::vector<std::string_view> found;
    if (file_.end > 0 || spelt_.width(text) <= widest) return found;
    drop_until_it_fits();
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t begin = at;
      while (at < text.size() && marks_[at] != dropped && in_word(text[at])) ++at;
      if (at - begin >= 3 && !is_digit(text[begin]))
        found.push_back(std::string_view{text}.substr(begin, at - begin));
    }
    return found;
  }

  /// In at most `widest` columns, with ".." for each gap.
  [[nodiscard]] std::string cut() {
    if (drop_until_it_fits()) return joined();

    std::replace(marks_.begin(), marks_.end(), kept, elided);
    if (file_.end == 0 || !keep(file_)) grow(widest / 4, true);
    for (const span word : pins_) keep(word);
    // A template's end is brackets, but other names often say most at their end.
    if (text[marks_.find_last_not_of(dropped)] != '>') {
      grow(file_.end > 0 ? spare() : (spare() + 1) / 2, false);
    } else if (!pins_.empty()) {
      grow(std::min(spare(), widest / 4), true);
      span whole = pins_[0];
      while (whole.begin > 0 && in_identifier(text[whole.begin - 1])) --whole.begin;
      while (whole.end < text.size() && in_identifier(text[whole.end])) ++whole.end;
      keep(whole);
    }
    grow(spare(), true);
    return joined();
  }

 private:
  struct span {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  static constexpr std::size_t none = std::string::npos;
  // What becomes of a byte. Only what is elided leaves a mark.
  static constexpr char kept = 'k';
  static constexpr char elided = 'e';
  static constexpr char dropped = 'd';

  [[nodiscard]] bool is_inside_character(std::size_t at) const noexcept {
    return at < text.size() && static_cast<unsigned char>(text[at]) >> 6U == 2;
  }

  void drop(std::size_t begin, std::size_t end) {
    for (const span word : pins_) {
      if (word.begin < end && begin < word.end) return;
    }
    marks_.replace(begin, end - begin, end - begin, dropped);
  }

  /// Returns whether it does.
  bool drop_until_it_fits() {
    marks_.assign(text.size(), kept);
    if (spelt_.width(text) <= widest) return true;
    drop_qualifiers();
    if (width() <= widest) return true;
    drop_parameters();
    return width() <= widest;
  }

  /// A qualifier with a capital is taken for a class, and stays.
  void drop_qualifiers() {
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    if (text.starts_with("void ")) drop(0, 5);
    if (const std::size_t at = text.find(": void "); at != none) drop(at + 2, at + 7);
    if (file_.begin > 0) drop(text.rfind(' ', file_.begin - 1) + 1, file_.begin);
    for (std::size_t at = 0, word = 0; at < text.size(); ++at) {
      const char byte = text[at];
      if (in_identifier(byte)) continue;
      if (byte == ':' && text[at + 1] == ':' && at + 2 < text.size() && is_lower(text[word]))
        drop(word, at + 2);
      if (byte == '(' && text.compare(at, anonymous.size(), anonymous) == 0) drop(at, at + anonymous.size());
      if (byte == ' ' && text[at + 1] == '>') drop(at, at + 1);
      word = at + 1;
    }
  }

  /// What starts with a digit is a line's number or a shape, and stays.
  void drop_parameters() {
    for (std::size_t at = text.find('(', 1), open = 0, depth = 0; at != none;
         at = text.find_first_of("()", at + 1)) {
      if (text[at] == ')') {
        if (depth == 1) drop(open, at + 1);
        if (depth > 0) --depth;
      } else if (depth > 0) {
        ++depth;
      } else if (!is_digit(text[at + 1]) &&
                 (in_identifier(text[at - 1]) || text[at - 1] == '>' || text[at - 1] == ')')) {
        open = at;
        depth = 1;
      }
    }
  }

  [[nodiscard]] std::string joined() const {
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t begin = std::min(marks_.find(kept, at), text.size());
      std::string gap;
      for (; at < begin && gap.size() <= 2; ++at) {
        if (marks_[at] == elided) gap += text[at];
      }
      at = std::min(marks_.find_first_not_of(kept, begin), text.size());
      result.append(gap.size() <= 2 ? gap : "..").append(text, begin, at - begin);
    }
    return result;
  }

  [[nodiscard]] std::size_t width() const { return spelt_.width(joined()); }
  [[nodiscard]] std::size_t spare() const { return widest - std::min(widest, width()); }

  /// All of it or nothing.
  bool keep(span part) {
    std::string before = marks_;
    for (std::size_t at = part.begin; at < part.end; ++at)
      marks_[at] = marks_[at] == dropped ? dropped : kept;
    if (width() <= widest) return true;
    marks_.swap(before);
    return false;
  }

  /// Keeps up to this many more columns at one end.
  void grow(std::size_t columns, bool at_front) {
    for (std::size_t done = 0; done < text.size(); ++done) {
      const std::size_t at = at_front ? done : text.size() - 1 - done;
      if (marks_[at] != elided || is_inside_character(at)) continue;
      std::size_t size = 1;
      while (is_inside_character(at + size)) ++size;
      const std::size_t taken = size == 1 ? 1 : spelt_.width({&text[at], size});
      if (taken > columns) return;
      columns -= taken;
      while (size-- > 0) marks_[at + size] = kept;
    }
  }

  spelling spelt_;
  span file_;  // Of a Python frame: "model.py" in "pkg/model.py(12): forward".
  std::vector<span> pins_;
  std::string marks_;  // One for each byte of the text.
};

}  // namespace brickprof::inline v1::detail::report
