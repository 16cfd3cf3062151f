#pragma once
/// \file
/// Forwards to `<brickprof/collect/snapshot.hpp>`, which measures the overhead.

#include <brickprof/collect/snapshot.hpp>
