#pragma once
/// \file
/// Adding profiles together, and taking an earlier one from a later one.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <vector>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/order.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1 {

namespace detail {

BRICKPROF_DETAIL_API void add_brick(brick_stats& sum, const brick_stats& part,
                                    const std::vector<column_info>& columns);

BRICKPROF_DETAIL_API void add_table(brick_table& sum, const brick_table& part,
                                    const std::vector<column_info>& columns);

/// Sums any number of tables in time that follows their rows. `add_table` indexes the sum at each call.
class table_sum : private brick_table {
 public:
  BRICKPROF_DETAIL_API void add(const brick_table& part, const std::vector<column_info>& columns);
  /// The sum, in order.
  BRICKPROF_DETAIL_API brick_table take();

 private:
  name_map<std::size_t> positions_;
};

/// `last` is taken from `part`.
BRICKPROF_DETAIL_API void add_metric(metric_stats& sum, const metric_stats& part);

BRICKPROF_DETAIL_API void add_sampling(profile& sum, const sampling_stats& part);

}  // namespace detail

/// Both profiles as one. Threads and processes with equal ids are taken to be the same ones, as in two
/// stretches of one run; renumber them first to keep ranks apart.
[[nodiscard]] BRICKPROF_DETAIL_API profile operator+(profile sum, const profile& part);

/// What happened between two snapshots of one profiler. Extremes and peaks stay those of the whole run,
/// narrowed by the histogram where there is one. After a reset in between, the result is `later`.
[[nodiscard]] BRICKPROF_DETAIL_API profile operator-(profile later, const profile& earlier);

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/profile/detail/combine_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
