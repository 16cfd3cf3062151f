#pragma once
/// \file
/// What a person reads, as plain data. Every number is spelt here, once, and a format only lays it out.
/// Any text may hold any bytes. The model serves the formats, and is no part of the interface.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/detail/linkage.hpp>

namespace brickprof::inline v1::detail::report {

enum class unit : std::uint8_t {
  none,         ///< "4.50", "1.23k"
  count,        ///< "1,234"
  nanoseconds,  ///< "1.20 ms"
  bytes,        ///< "4.10 kB"
  fraction,     ///< 0.98 is "98.0%".
  percent,      ///< 98 is "98.0%".
  factor,       ///< "4x"
};

enum class column_kind : std::uint8_t { text, number, share };

/// The longest text that a narrow format shows whole, unless its column says otherwise.
inline constexpr std::size_t usual_cell_width = 24;

struct cell {
  std::string text;             ///< Empty for what is not known.
  std::optional<double> value;  ///< What a number sorts by.
  std::uint32_t bar = 0;        ///< Of a share, in thousandths of the longest. Only no time at all gives 0.
  bool is_estimate = false;

  /// The text, after a "~" if it is an estimate.
  [[nodiscard]] BRICKPROF_DETAIL_API std::string shown() const;
};

struct column {
  std::string title;
  column_kind kind = column_kind::number;
  std::size_t widest = usual_cell_width;
  std::vector<cell> cells = {};  ///< One for each row.
};

struct row {
  std::string name;
  std::uint32_t depth = 0;  ///< Above 0 for a part of an earlier row.
  std::string_view remark;  ///< A literal that follows the name, and is no part of it.
};

/// The times that shares and their bars are parts of.
struct share_scale {
  std::uint64_t whole = 0;
  std::uint64_t largest = 0;

  BRICKPROF_DETAIL_API void add(std::uint64_t part) noexcept;
};

/// Filled a row at a time, each row with the same cells in the same order:
///
///     bricks.add_row(name).number("Calls", calls, unit::count).number("Self", ns, unit::nanoseconds);
class table {
 public:
  std::string names_title;
  std::vector<report::row> rows;
  std::vector<report::column> columns;
  std::size_t left_out = 0;  ///< Rows that a limit cut.
  bool sums_rest = false;    ///< The last row stands for those that were cut.
  bool is_tree = false;      ///< The rows' order has a meaning, so they cannot be sorted.

  BRICKPROF_DETAIL_API explicit table(std::string_view title_of_names);
  BRICKPROF_DETAIL_API table(table&& other) noexcept;
  BRICKPROF_DETAIL_API ~table();

  BRICKPROF_DETAIL_API table& add_row(std::string_view name, std::uint32_t depth = 0);

  BRICKPROF_DETAIL_API table& text(std::string_view title, std::string_view content,
                                   std::size_t widest = usual_cell_width);

  /// A value that is absent or not finite is not known.
  BRICKPROF_DETAIL_API table& number(std::string_view title, std::optional<double> value,
                                     report::unit in = unit::none);

  /// A number with a spelling of its own, or a word in a number's place.
  BRICKPROF_DETAIL_API table& spelt(std::string_view title, std::string_view content,
                                    std::optional<double> value = {});

  /// A column "Share", with a bar.
  BRICKPROF_DETAIL_API table& share(std::uint64_t part, share_scale scale);

  /// Marks the cell that was added last.
  BRICKPROF_DETAIL_API table& estimated(bool is_estimate = true);

  /// Marks the column of the cell that was added last as bounds: (">=") makes "Min" "Min >=".
  BRICKPROF_DETAIL_API table& bounded(std::string_view relation, bool is_bound = true);

 private:
  BRICKPROF_DETAIL_API cell& add_cell(std::string_view title, column_kind kind, std::string_view content);

  std::size_t filled_ = 0;  // Cells of the last row.
};

/// "Warning: The counter is not invariant."
struct note {
  std::string_view label;  ///< A literal, or empty.
  std::string text;
};

class note_list {
 public:
  std::vector<note> all;

  BRICKPROF_DETAIL_API void add(std::string_view label, std::string_view text);
};

struct stack {
  std::string brick;
  std::string duration;
  std::vector<std::string> frames;
  std::size_t left_out = 0;
};

struct section {
  std::string_view id;  ///< A literal. Sections of one kind share it, and follow each other.
  std::string title;
  note_list notes = {};  ///< Above the tables.
  std::vector<table> tables = {};
  std::vector<stack> stacks = {};
  std::size_t stacks_left_out = 0;
  note_list footnotes = {};

  /// Drops the columns that no row filled, and a table that has no other.
  BRICKPROF_DETAIL_API void add(table&& filled);
};

struct finding_entry {
  std::string brick;  ///< Empty for the whole run.
  std::string kind;
  std::string_view severity;
  std::string saving;  ///< Empty where the gain is not time, like `saving_share`.
  std::string saving_share;
  std::string evidence;
  std::string suggestion;
};

/// "decode is bound by memory", and why.
struct phase_verdict {
  std::string verdict;
  std::string evidence;
};

struct document {
  std::string name;
  std::string summary;  ///< What the name is of, in one line.
  note_list notes;      ///< In the head.

  std::string verdict;  ///< "Bound by compute". Empty if there is none.
  std::string evidence;
  std::vector<phase_verdict> phases;
  bool was_judged = false;  ///< False if there was no time to judge by.
  note_list highlights;     ///< A few numbers of the sections once more, for a format with room.
  std::vector<finding_entry> findings;
  std::size_t findings_left_out = 0;

  std::vector<section> sections;
  note_list footnotes;
  note_list cautions;  ///< What limits trust in the numbers.

  /// The reference is good until the next section is added.
  BRICKPROF_DETAIL_API section& add_section(std::string_view id, std::string_view title);

  /// A section of one table. Null, and no section, if the table holds nothing but names.
  BRICKPROF_DETAIL_API section* add(std::string_view id, std::string_view title, table&& filled);
};

}  // namespace brickprof::inline v1::detail::report

#if !BRICKPROF_COMPILED
#include <brickprof/report/detail/model_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
