// The bodies that analyse one profile.

#include <brickprof/analysis/detail/analyze_inl.hpp>
#include <brickprof/analysis/detail/device_inl.hpp>
