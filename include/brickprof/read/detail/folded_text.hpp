#pragma once
/// \file
/// Matches names against the patterns of the rules for other tools' traces.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include <brickprof/profile/detail/lower_case.hpp>

namespace brickprof::inline v1::detail {

/// Text that is searched without regard to ASCII case. It must not outlive the text that it is given.
class folded_text {
 public:
  explicit folded_text(std::string_view text) : written_(text), folded_(lower_case(text)) {}

  [[nodiscard]] bool has(const folded_text& part) const { return folded_.find(part.folded_) != npos; }

  /// A pattern is choices with '|' between them, in which '*' is any text. A choice that has a capital must
  /// match in case too. A leading '!' matches what the rest does not.
  [[nodiscard]] bool matches(std::string_view pattern) const {
    if (pattern.starts_with('!')) return !matches(pattern.substr(1));
    for (;;) {
      const std::string_view choice = pattern.substr(0, pattern.find('|'));
      if (fits(std::any_of(choice.begin(), choice.end(), [](char letter) { return is_capital(letter); })
                   ? written_
                   : folded_,
               choice))
        return true;
      if (choice.size() == pattern.size()) return false;
      pattern.remove_prefix(choice.size() + 1);
    }
  }

  /// The number after the first of these words to have one, as in "GPU:1" or "Stream #7".
  [[nodiscard]] std::optional<std::uint32_t> number_after(
      std::initializer_list<std::string_view> words) const {
    for (const std::string_view word : words) {
      const std::size_t at = folded_.find(word);
      const std::size_t digits = at == npos ? npos : folded_.find_first_not_of(" :#_", at + word.size());
      std::uint32_t number = 0;
      if (digits != npos &&
          std::from_chars(folded_.data() + digits, folded_.data() + folded_.size(), number).ec ==
              std::errc{}) {
        return number;
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t npos = std::string_view::npos;

  static bool is_capital(char letter) noexcept { return letter >= 'A' && letter <= 'Z'; }

  static bool fits(std::string_view text, std::string_view choice) noexcept {
    std::size_t star = choice.find('*');
    if (star == npos) return text == choice;
    if (!text.starts_with(choice.substr(0, star))) return false;
    for (std::size_t found = 0; star != npos;) {
      text.remove_prefix(found + star);
      choice.remove_prefix(star + 1);
      star = choice.find('*');
      if (star != npos) found = text.find(choice.substr(0, star));
      if (found == npos) return false;
    }
    return text.ends_with(choice);
  }

  std::string_view written_;
  std::string folded_;
};

}  // namespace brickprof::inline v1::detail
