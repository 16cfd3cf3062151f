#pragma once
/// \file
/// Forwards to `<brickprof/vocabulary/columns.hpp>`.

#include <brickprof/vocabulary/columns.hpp>
