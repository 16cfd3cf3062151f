#pragma once
/// \file
/// Forwards to `<brickprof/collect/memory.hpp>`, and to `<brickprof/profile/summary.hpp>` for
/// `top_allocators`.

#include <brickprof/collect/memory.hpp>
#include <brickprof/profile/summary.hpp>
