#pragma once
/// \file
/// Shortens the names of one report by what they share, so that no two read alike.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1::detail::report {

/// How a format spells any bytes as one line of UTF-8, and how many columns that line takes.
struct spelling {
  std::string (*printable)(std::string_view);
  std::size_t (*width)(std::string_view);
};

/// Add every name, call `shorten`, and then look them up. It refers to the names, which must outlive it.
/// The result does not depend on the order in which they were added.
class short_names {
 public:
  /// A name gets this many columns even if it is given fewer.
  static constexpr std::size_t narrowest = 12;

  explicit short_names(spelling spelt) noexcept : spelt_(spelt) {}

  /// A name that is added twice has the greater of its widths.
  BRICKPROF_DETAIL_API void add(std::string_view name, std::size_t widest = SIZE_MAX);

  /// Adds the names of a report's rows, findings and stacks, its columns' titles and its cells of text.
  /// `by_column` holds the last two to their column's width.
  BRICKPROF_DETAIL_API void add(const document& report, bool by_column = true);

  /// The columns that a name would like. It may be asked before `shorten`.
  [[nodiscard]] BRICKPROF_DETAIL_API std::size_t wanted_width(std::string_view name) const;

  /// A name that fits stays whole. Any other loses `void`, namespaces and a Python frame's folders, then its
  /// parameter lists, and then all but its start and the words that tell it from the others. Names that
  /// still read alike get a number. Takes O(n log n) in the names.
  BRICKPROF_DETAIL_API void shorten(std::size_t widest);

  /// A name as it is shown. Of any other text, the long names in it are. The result is printable.
  [[nodiscard]] BRICKPROF_DETAIL_API std::string shown(std::string_view name_or_text) const;

 private:
  struct entry {
    std::size_t widest = 0;
    std::string shown;
    bool is_long = false;
  };

  spelling spelt_;
  std::map<std::string_view, entry> names_;
};

}  // namespace brickprof::inline v1::detail::report

#if !BRICKPROF_COMPILED
#include <brickprof/report/detail/short_names_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
