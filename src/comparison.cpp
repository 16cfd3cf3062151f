// The bodies that compare runs and ranks, and that write the result.

#include <brickprof/analysis/detail/ranks_inl.hpp>
#include <brickprof/analysis/detail/regression_inl.hpp>
#include <brickprof/format/detail/comparison_inl.hpp>
#include <brickprof/report/detail/of_comparison_inl.hpp>
