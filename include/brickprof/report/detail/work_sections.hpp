#pragma once
/// \file
/// The sections on declared work: rates and the roofline, for the whole run and for each phase.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/profile/detail/lower_case.hpp>
#include <brickprof/report/detail/builder.hpp>
#include <brickprof/report/detail/step_sections.hpp>

namespace brickprof::inline v1::detail::report {

/// Bytes in over bytes out is a compression ratio only for a brick that is about compressing.
inline bool compresses(const brick_stats& brick) {
  constexpr std::array<std::string_view, 9> words{"compress", "quantiz", "quantis", "codec", "flate",
                                                  "gzip",     "lz4",     "zstd",    "snappy"};
  const std::string text = lower_case(concat({brick.name, " ", brick.category}));
  return text.find("quantized") == std::string::npos &&
         std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

inline void add_rates(const builder& to, std::string_view title, const brick_table& all) {
  table rows{"Brick"};
  for (const brick_stats& brick : all.bricks) {
    const bool labelled = brick.bound_by != bottleneck::unknown;
    const bool has_work = brick.elements > 0 || brick.bytes_in > 0 || brick.bytes_out > 0 || brick.flops > 0;
    if ((!labelled && !has_work) || !to.admits(rows)) continue;
    rows.add_row(brick.name).number("Elements/s", brick.elements_per_second());
    rows.number("GB/s", brick.gigabytes_per_second()).number("GFLOP/s", brick.gigaflops_per_second());
    rows.number("Compression", compresses(brick) ? brick.compression_ratio() : std::nullopt, unit::factor);
    rows.text("Bound by", labelled ? to_string(brick.bound_by) : "");
  }
  to.out.add("rates", title, std::move(rows));
}

inline void add_roofline(const builder& to, std::string_view title,
                         const std::vector<roofline_point>& points) {
  table rows{"Brick"};
  for (const roofline_point& point : points) {
    if (!to.admits(rows)) continue;
    to.time(rows.add_row(point.brick), "Time", real(point.time_ns))
        .number("Flops/byte", point.flops_per_byte);
    rows.number("GB/s", point.gigabytes_per_second).number("GFLOP/s", point.gigaflops_per_second);
    rows.text("Bound by", point.bound_by == bottleneck::unknown ? "" : to_string(point.bound_by));
    rows.number("Of the peak", point.roof_rate, unit::fraction);
  }
  to.out.add("roofline", title, std::move(rows));
}

inline void add_work(const builder& to, const groups_by_key& tags) {
  add_rates(to, "Rates", to.run);
  for (const std::vector<tag_group>& groups : tags) {
    if (key_of(groups[0]) != "phase") continue;
    for (std::size_t at = 0; at < kept(groups.size(), to.most.rows); ++at)
      add_rates(to, concat({"Rates in ", value_of(groups[at])}), groups[at]);
  }
  const std::vector<phase_analysis>& phases = to.judged.phases;
  add_roofline(to, "Roofline", to.judged.roofline);
  for (std::size_t at = 0; at < kept(phases.size(), to.most.rows); ++at)
    add_roofline(to, concat({"Roofline in ", phases[at].name}), phases[at].roofline);
}

}  // namespace brickprof::inline v1::detail::report
