#pragma once
/// \file
/// Forwards to `<brickprof/collect/shapes.hpp>`.

#include <brickprof/collect/shapes.hpp>
