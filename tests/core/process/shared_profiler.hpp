#pragma once

#include <brickprof/brickprof.hpp>

namespace bp = brickprof;

// [declare]
using Profiler = bp::profiler<bp::inference::bricks, bp::clock::manual, bp::storage::ring<64>>;
[[gnu::visibility("default")]] extern constinit Profiler prof;
// [declare]

[[gnu::visibility("default")]] void call_owner(void (*inside)());
[[gnu::visibility("default")]] void call_user(void (*inside)());
