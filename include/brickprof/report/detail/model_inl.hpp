#pragma once
/// \file
/// The bodies of model.hpp.

#include <algorithm>
#include <utility>

#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/reals.hpp>
#include <brickprof/profile/timing.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1::detail::report {

inline short_text text_in(unit in, double value) noexcept {
  switch (in) {
    case unit::count: return count_text(rounded(value));
    case unit::nanoseconds: return quantity_text(value, "ns");
    case unit::bytes: return quantity_text(value, "B");
    case unit::fraction: return percent_text(value);
    case unit::percent: return percent_text(value / 100);
    case unit::factor: return readable_text(value) += 'x';
    case unit::none: break;
  }
  return readable_text(value);
}

BRICKPROF_DETAIL_API std::string cell::shown() const {
  return concat({is_estimate && !text.empty() ? "~" : "", text});
}

BRICKPROF_DETAIL_API void share_scale::add(std::uint64_t part) noexcept {
  whole = saturating_add(whole, part);
  largest = std::max(largest, part);
}

BRICKPROF_DETAIL_API table::table(std::string_view title_of_names) : names_title(title_of_names) {}
BRICKPROF_DETAIL_API table::table(table&& other) noexcept = default;
BRICKPROF_DETAIL_API table::~table() = default;

BRICKPROF_DETAIL_API table& table::add_row(std::string_view name, std::uint32_t depth) {
  rows.push_back({std::string{name}, depth, {}});
  filled_ = 0;
  return *this;
}

BRICKPROF_DETAIL_API cell& table::add_cell(std::string_view title, column_kind kind,
                                           std::string_view content) {
  if (filled_ == columns.size()) columns.push_back({std::string{title}, kind});
  cell& added = columns[filled_++].cells.emplace_back();
  added.text = std::string{content};
  return added;
}

BRICKPROF_DETAIL_API table& table::text(std::string_view title, std::string_view content,
                                        std::size_t widest) {
  add_cell(title, column_kind::text, content);
  columns[filled_ - 1].widest = widest;
  return *this;
}

BRICKPROF_DETAIL_API table& table::number(std::string_view title, std::optional<double> value,
                                          report::unit in) {
  return value && is_finite(*value) ? spelt(title, text_in(in, *value), value) : spelt(title, {});
}

BRICKPROF_DETAIL_API table& table::spelt(std::string_view title, std::string_view content,
                                         std::optional<double> value) {
  add_cell(title, column_kind::number, content).value = value;
  return *this;
}

BRICKPROF_DETAIL_API table& table::share(std::uint64_t part, share_scale scale) {
  cell& added =
      add_cell("Share", column_kind::share, scale.whole == 0 ? short_text{} : share_text(part, scale.whole));
  if (scale.whole > 0) added.value = real(part) / real(scale.whole);
  if (part > 0) added.bar = std::max<std::uint32_t>(per_mille(part, scale.largest), 1);
  return *this;
}

BRICKPROF_DETAIL_API table& table::estimated(bool is_estimate) {
  columns[filled_ - 1].cells.back().is_estimate = is_estimate;
  return *this;
}

BRICKPROF_DETAIL_API table& table::bounded(std::string_view relation, bool is_bound) {
  std::string& title = columns[filled_ - 1].title;
  if (is_bound && !title.ends_with(relation)) title = concat({title, " ", relation});
  return *this;
}

BRICKPROF_DETAIL_API void note_list::add(std::string_view label, std::string_view text) {
  all.push_back({label, std::string{text}});
}

BRICKPROF_DETAIL_API void section::add(table&& filled) {
  std::vector<column> used;
  for (column& each : filled.columns) {
    bool is_used = false;
    for (const cell& one : each.cells) is_used = is_used || !one.text.empty();
    if (is_used) used.push_back(std::move(each));
  }
  filled.columns.swap(used);
  if (!filled.columns.empty()) tables.push_back(std::move(filled));
}

BRICKPROF_DETAIL_API section& document::add_section(std::string_view id, std::string_view title) {
  sections.push_back({id, std::string{title}});
  return sections.back();
}

BRICKPROF_DETAIL_API section* document::add(std::string_view id, std::string_view title, table&& filled) {
  section& added = add_section(id, title);
  added.add(std::move(filled));
  if (!added.tables.empty()) return &added;
  sections.pop_back();
  return nullptr;
}

}  // namespace brickprof::inline v1::detail::report
