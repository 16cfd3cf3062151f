#pragma once
/// \file
/// Forwards to `<brickprof/profile/stats.hpp>`, which has `call_node`.

#include <brickprof/profile/stats.hpp>
