#include "shared_profiler.hpp"

// [define]
constinit Profiler prof;
// [define]
