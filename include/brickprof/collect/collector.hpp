#pragma once
/// \file
/// Turns the rows that storages report into a profile.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <brickprof/profile/combine.hpp>
#include <brickprof/rows.hpp>

namespace brickprof::inline v1 {

/// What the numbers in rows stand for.
class row_names {
 public:
  [[nodiscard]] virtual std::string_view name(std::uint32_t slot) const = 0;
  [[nodiscard]] virtual std::string_view category(std::uint32_t slot) const = 0;
  [[nodiscard]] virtual std::string_view text(std::uint64_t number) const = 0;
  [[nodiscard]] virtual bottleneck label(std::uint32_t slot) const = 0;

 protected:
  ~row_names() = default;
};

/// The `give` that a snapshot passes to each shard's `report`. For a row of a type of your own, it calls
/// the `collect(collector&, const Row&)` that you declare beside that type.
class collector {
 public:
  collector(profile& result, const row_names& names, tick_scale scale, std::uint32_t step_slot)
      : result_(result), names_(names), scale_(scale), step_slot_(step_slot) {}

  [[nodiscard]] profile& result() const noexcept { return result_; }
  [[nodiscard]] const row_names& names() const noexcept { return names_; }
  [[nodiscard]] const tick_scale& scale() const noexcept { return scale_; }

  /// A brick's statistics in the shard that is being read. Its totals are already there.
  brick_stats& brick(std::uint32_t slot) {
    const auto [found, is_new] = bricks_.try_emplace(slot);
    if (is_new) name_brick(found->second, slot);
    return found->second;
  }

  /// This snapshot's one `State`, for a `collect` that must remember something from row to row.
  template <std::default_initializable State>
  State& scratch() {
    static char identity = 0;
    std::shared_ptr<void>& held = scratch_[&identity];
    if (!held) held = std::make_shared<State>();
    return *static_cast<State*>(held.get());
  }

  [[nodiscard]] timing to_timing(const lean_row& row) const {
    timing converted;
    converted.count = row.count;
    converted.sum_ns = converted.total_ns = scale_.to_ns(row.total);
    converted.self_ns = scale_.to_ns(row.self);
    converted.min_ns = scale_.to_ns(row.min);
    converted.max_ns = scale_.to_ns(row.max);
    return converted;
  }

  [[nodiscard]] timing to_timing(const totals_row& row) const {
    timing converted = to_timing(static_cast<const lean_row&>(row));
    const auto from_first = static_cast<double>(static_cast<std::int64_t>(row.sum - row.count * row.first));
    converted.sum_ns = scale_.to_ns(row.sum);
    converted.squared_deviations =
        about_mean(row.squares, from_first, row.count) * ns_per_tick() * ns_per_tick();
    converted.first_ns = scale_.to_ns(row.first);
    converted.elements = row.elements;
    converted.bytes_in = row.bytes_in;
    converted.bytes_out = row.bytes_out;
    converted.flops = row.flops;
    return converted;
  }

  void operator()(const column_row& row) {
    (*this)(derived_column_row{row.column});
    if (!std::isfinite(row.value)) return;
    const auto [held, is_new] = brick(row.slot).columns.try_emplace(std::string{row.column.name}, row.value);
    if (is_new) return;
    held->second =
        row.column.combine == aggregate::max ? std::max(held->second, row.value) : held->second + row.value;
  }

  void operator()(const derived_column_row& row) {
    const column& given = row.column;
    if (ranges::find(result_.columns, given.name, &column_info::name) != result_.columns.end()) return;
    result_.columns.push_back({std::string{given.name}, std::string{given.unit}, given.combine,
                               std::string{given.numerator}, std::string{given.denominator}});
  }

  void operator()(const unavailable_row& row) { result_.unavailable.emplace(row.what, row.reason); }

  void operator()(const loss& row) {
    if (row.count == 0) return;
    auto known = ranges::find(result_.losses, row.what, &loss_stats::what);
    if (known == result_.losses.end())
      known = result_.losses.insert(known, {std::string{row.what}, std::string{row.remedy}});
    known->count += row.count;
  }

  void operator()(const bucket_row& row) {
    brick(row.slot).durations.buckets[log_buckets::middle(row.bucket) * ns_per_tick()] += row.count;
  }

  void operator()(const device_row& row) { brick(row.slot).device = to_timing(row.totals); }

  void operator()(const call_row& row) {
    const std::uint32_t parent =
        row.parent - 1 < nodes_.size() ? nodes_[row.parent - 1] : call_node::no_parent;
    call_node& node = paths_[nodes_.emplace_back(paths_.child(parent, names_.name(row.slot)))];
    node.count += row.count;
    node.total_ns += scale_.to_ns(row.total);
    node.self_ns += scale_.to_ns(row.self);
  }

  void operator()(const tagged_row& row) {
    name_map<std::string> tags;
    for (const tagged_row::tag& tag : std::span{row.tags, row.tag_count})
      tags.emplace(tag.key, tag_text(tag));
    tagged_[std::move(tags)][row.slot] += to_timing(row.totals);
  }

  void operator()(const metric_row& row) {
    const metric_sums& sums = row.sums;
    const double from_first = sums.sum - static_cast<double>(sums.count) * sums.first;
    metric_stats part{std::string{names_.name(row.slot)},
                      std::string{sums.unit == field::no_text ? "" : names_.text(sums.unit)},
                      sums.count,
                      sums.sum,
                      sums.min,
                      sums.max,
                      sums.last,
                      about_mean(sums.squares, from_first, sums.count)};
    auto& [latest, sum] = metrics_[row.slot];
    if (sum.count > 0 && static_cast<std::int64_t>(sums.last_time - latest) < 0) {
      part.last = sum.last;
    } else {
      latest = sums.last_time;
    }
    detail::add_metric(sum, part);
  }

  template <class Row>
    requires std::is_class_v<Row>
  void operator()(const Row& row) {
    constexpr bool is_known = requires { collect(*this, row); };
    static_assert(is_known,
                  "brickprof: a policy reports a row that has no collect(collector&, const Row&); for the "
                  "shipped probes, #include <brickprof/report.hpp>");
    if constexpr (is_known) collect(*this, row);
  }

  /// \cond
  /// Adds what was read since the last call to the run's table, and to `thread`'s if there is one.
  void end_shard(brick_table* thread) {
    brick_table table;
    for (auto& [slot, stats] : bricks_) {
      if (slot == step_slot_) {
        table.steps = std::move(stats);
      } else if (stats.count + stats.device.count > 0 || !stats.columns.empty()) {
        table.bricks.push_back(std::move(stats));
      }
    }
    detail::add_table(result_, table, result_.columns);
    if (thread != nullptr) *thread = std::move(table);
    bricks_.clear();
    nodes_.clear();
  }

  void finish() {
    result_.call_tree = paths_.tree();
    for (auto& metric : metrics_) result_.metrics.push_back(std::move(metric.second.second));
    for (auto& [tags, rows] : tagged_) {
      tag_group& group = result_.tag_groups.emplace_back();
      group.tags = tags;
      for (auto& [slot, row] : rows) {
        timing& place = slot == step_slot_ ? group.steps : name_brick(group.bricks.emplace_back(), slot);
        place = std::move(row);
      }
    }
    put_in_order(result_);
  }
  /// \endcond

 private:
  static double about_mean(double squares, double distances, std::uint64_t count) {
    return count == 0 ? 0 : std::max(0.0, squares - distances * distances / static_cast<double>(count));
  }

  [[nodiscard]] double ns_per_tick() const {
    return scale_.ticks_per_second() == 0 ? 0 : 1e9 / static_cast<double>(scale_.ticks_per_second());
  }

  brick_stats& name_brick(brick_stats& stats, std::uint32_t slot) const {
    stats.name = names_.name(slot);
    stats.category = names_.category(slot);
    stats.bound_by = names_.label(slot);
    return stats;
  }

  [[nodiscard]] std::string tag_text(const tagged_row::tag& tag) const {
    switch (tag.type) {
      case value_type::signed_integer: return std::to_string(static_cast<std::int64_t>(tag.bits));
      case value_type::unsigned_integer: return std::to_string(tag.bits);
      case value_type::boolean: return tag.bits != 0 ? "true" : "false";
      case value_type::text: return std::string{names_.text(tag.bits)};
      case value_type::real: break;
    }
    if ((~tag.bits >> 52U & 0x7FFU) == 0) return "not finite";
    char digits[32];
    return {digits, std::to_chars(digits, digits + sizeof(digits), std::bit_cast<double>(tag.bits)).ptr};
  }

  profile& result_;
  const row_names& names_;
  tick_scale scale_;
  std::uint32_t step_slot_;
  std::map<std::uint32_t, brick_stats> bricks_;
  std::vector<std::uint32_t> nodes_;  // This shard's nodes, as indices into `paths_`.
  detail::call_paths paths_;
  std::map<const void*, std::shared_ptr<void>> scratch_;
  std::map<name_map<std::string>, std::map<std::uint32_t, timing>> tagged_;
  std::map<std::uint32_t, std::pair<std::uint64_t, metric_stats>> metrics_;  // With the time of `last`.
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
