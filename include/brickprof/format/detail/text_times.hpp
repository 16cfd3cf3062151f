#pragma once
/// \file
/// The text report's sections on where the time went.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/format/detail/text_page.hpp>
#include <brickprof/profile/summary.hpp>

namespace brickprof::inline v1::detail {

/// A tag's value with a table of its own, such as a phase.
struct tag_section {
  std::string title;
  tag_group group;
};

/// Numbers, such as layers, are many alike even when they are few.
inline bool gets_own_tables(const std::vector<tag_group>& groups) {
  return groups.size() <= 4 && std::any_of(groups.begin(), groups.end(), [](const tag_group& group) {
           return group.tags.begin()->second.find_first_not_of("-0123456789") != std::string::npos;
         });
}

inline std::vector<tag_section> tag_sections(const profile& result) {
  std::vector<tag_section> sections;
  for (const std::string& key : tag_keys(result)) {
    const std::vector<tag_group> groups = by_tag(result, key);
    if (!gets_own_tables(groups)) continue;
    for (const tag_group& group : groups)
      sections.push_back({key + " = " + group.tags.begin()->second, group});
  }
  return sections;
}

/// Leaves out the bricks that ran only on a device, which have their own section.
inline std::vector<const brick_stats*> host_bricks(const brick_table& table) {
  std::vector<const brick_stats*> bricks;
  for (const brick_stats& brick : table.bricks) {
    if (brick.count > 0) bricks.push_back(&brick);
  }
  return bricks;
}

inline void write_bricks(const text_page& page, std::string_view title, const brick_table& all) {
  const std::vector<const brick_stats*> bricks = host_bricks(all);
  share_scale scale;
  for (const brick_stats* brick : bricks) scale.add(brick->self_ns);
  std::uint64_t rest_ns = scale.whole;
  text_table table{"Brick"};
  for (const brick_stats* brick : page.first(bricks)) {
    table.row(brick->name).cell("Category", text_of(shortened{brick->category, 15}), align::left);
    table.cell("Calls", count_text(brick->count)).cell("Total", page.time(brick->total_ns));
    scale.add_cells(table.cell("Self", page.time(brick->self_ns)), brick->self_ns);
    rest_ns = saturating_sub(rest_ns, brick->self_ns);
  }
  if (const std::size_t rest = bricks.size() - page.shown(bricks.size()); rest > 0) {
    table.row(text_of("... and ", count_text(rest), " more"))
        .cell("Category", "")
        .cell("Calls", "")
        .cell("Total", "");
    scale.add_cells(table.cell("Self", page.time(rest_ns)), rest_ns);
  }
  page.section(title, table, 0);
}

inline void write_steps(const text_page& page, const std::vector<tag_section>& sections) {
  text_table table{""};
  const auto add = [&](std::string_view title, const timing& steps, std::optional<double> rate) {
    if (steps.count == 0) return;
    table.row(title).cell("Steps", count_text(steps.count));
    table.cell("Items", steps.elements == 0 ? short_text{} : count_text(steps.elements));
    table.cell("Items/s", rate_text(rate));
    page.add_latency_cells(table, steps);
  };
  add("all", page.result.steps, items_per_second(page.result));
  for (const auto& [title, group] : sections) {
    const bool one_key =
        sections.front().group.tags.begin()->first == sections.back().group.tags.begin()->first;
    add(one_key ? group.tags.begin()->second : title, group.steps, group.steps.elements_per_second());
  }
  page.section("Steps", table, 0);
}

inline void write_categories(const text_page& page, const brick_table& bricks) {
  std::vector<category_stats> categories = by_category(bricks);
  std::erase_if(categories, [](const category_stats& category) { return category.count == 0; });
  if (categories.size() < 2) return;
  share_scale scale;
  for (const category_stats& category : categories) scale.add(category.self_ns);
  text_table table{"Category"};
  for (const category_stats& category : page.first(categories)) {
    table.row(category.name.empty() ? "(none)" : category.name).cell("Calls", count_text(category.count));
    scale.add_cells(table.cell("Self", page.time(category.self_ns)), category.self_ns);
  }
  page.section("Categories", table, categories.size());
}

inline void write_call_times(const text_page& page) {
  const std::vector<const brick_stats*> bricks = host_bricks(page.result);
  text_table table{"Brick"};
  for (const brick_stats* brick : page.first(bricks)) page.add_latency_cells(table.row(brick->name), *brick);
  page.section("Time of one call", table, bricks.size());
}

inline void add_rate_cells(text_table& table, const timing& calls) {
  table.cell("Elements/s", rate_text(calls.elements_per_second()))
      .cell("GB/s", rate_text(calls.gigabytes_per_second()))
      .cell("GFLOP/s", rate_text(calls.gigaflops_per_second()));
}

inline void write_rates(const text_page& page) {
  text_table table{"Brick"};
  std::size_t rows = 0;
  bool has_ratio = false;
  for (const brick_stats& brick : page.result.bricks) {
    const bool labelled = brick.bound_by != bottleneck::unknown;
    const bool has_work = brick.elements > 0 || brick.bytes_in > 0 || brick.bytes_out > 0 || brick.flops > 0;
    if (!labelled && !has_work) continue;
    if (!page.admits(rows)) continue;
    add_rate_cells(table.row(brick.name), brick);
    table.cell("In/out", rate_text(brick.compression_ratio(), "x"));
    table.cell("Bound by", labelled ? to_string(brick.bound_by) : "", align::left);
    has_ratio = has_ratio || brick.compression_ratio();
  }
  page.section(has_ratio ? "Rates (in/out is the compression ratio)" : "Rates", table, rows);
}

/// One line for each of several tables: threads, or the values of a tag.
inline void write_lines(const text_page& page, std::string_view title, std::string_view names_title,
                        const std::vector<std::string>& names,
                        const std::vector<const brick_table*>& tables) {
  share_scale scale;
  std::vector<std::uint64_t> weights;
  for (const brick_table* each : tables) scale.add(weights.emplace_back(each->self_ns()));
  text_table table{names_title};
  for (const std::size_t at : page.heaviest(weights)) {
    const brick_table& each = *tables[at];
    const auto calls = ranges::accumulate(each.bricks, std::uint64_t{0}, saturating_add, &brick_stats::count);
    table.row(names[at]).cell("Calls", count_text(calls));
    table.cell("Steps", each.steps.count == 0 ? short_text{} : count_text(each.steps.count));
    table.cell("Items/s", rate_text(each.steps.elements_per_second())).cell("Self", page.time(weights[at]));
    scale.add_cells(table, weights[at]);
    table.cell("Heaviest brick", each.bricks.empty() ? "" : text_of(shortened{each.bricks[0].name, 18}),
               align::left);
  }
  page.section(title, table, tables.size());
}

inline void write_tags(const text_page& page, const std::vector<tag_section>& sections) {
  for (const auto& [title, group] : sections) {
    const std::string time{page.time(group.self_ns())};
    write_bricks(page, time.empty() ? title : text_of(title, ": ", time, " in bricks"), group);
  }
  for (const std::string& key : tag_keys(page.result)) {
    const std::vector<tag_group> groups = by_tag(page.result, key);
    if (gets_own_tables(groups)) continue;
    std::vector<std::string> names;
    std::vector<const brick_table*> tables;
    for (const tag_group& group : groups) {
      names.push_back(group.tags.begin()->second);
      tables.push_back(&group);
    }
    write_lines(page, "By " + key, key, names, tables);
  }
}

inline void write_threads(const text_page& page) {
  if (const std::optional<worker_stats> others = workers(page.result)) {
    std::string title = text_of("Workers: ", counted(others->threads, "thread"), ", ",
                                duration_text(others->self_ns()), " in bricks");
    if (others->threads > 1)
      title += text_of(", imbalance ", fixed_text(others->imbalance, 2), " (busiest over mean)");
    write_bricks(page, title, *others);
  }
  std::vector<std::string> names;
  std::vector<const brick_table*> tables;
  for (const thread_stats& thread : page.result.threads) {
    if (thread.bricks.empty() && thread.steps.count == 0) continue;
    names.push_back(page.thread_title(thread));
    tables.push_back(&thread);
  }
  if (tables.size() > 1) write_lines(page, "Threads", "Thread", names, tables);
}

inline void write_call_tree(const text_page& page) {
  constexpr std::uint32_t deepest_indent = 8;
  const std::vector<call_node>& nodes = page.result.call_tree;
  // A node weighs as much as its branch, so its parent is shown whenever it is.
  std::vector<std::uint64_t> weights(nodes.size());
  share_scale scale;
  for (std::size_t at = nodes.size(); at-- > 0;) {
    weights[at] = saturating_add(weights[at], nodes[at].self_ns);
    if (nodes[at].parent < at) {
      weights[nodes[at].parent] = saturating_add(weights[nodes[at].parent], weights[at]);
    } else {
      scale.add(weights[at]);
    }
  }
  text_table table{"Brick"};
  for (const std::size_t at : page.heaviest(weights)) {
    const call_node& node = nodes[at];
    std::string name(std::size_t{2} * std::min(node.depth, deepest_indent), ' ');
    if (node.depth > deepest_indent) name += text_of('[', node.depth + 1, "] ");
    table.row(name + node.name).cell("Calls", node.count == 0 ? short_text{"open"} : count_text(node.count));
    table.cell("Self", page.time(node.self_ns))
        .cell("Total", page.time(std::max(node.total_ns, weights[at])));
    scale.add_cells(table, weights[at]);
  }
  page.section(text_of("Call tree: depth ", call_depth(page.result)), table, nodes.size());
}

}  // namespace brickprof::inline v1::detail
