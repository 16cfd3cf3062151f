// The bodies that analyse one profile.

#include <brickprof/analysis/detail/analyze_inl.hpp>
