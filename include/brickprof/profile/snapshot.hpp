#pragma once
/// \file
/// Forwards to `<brickprof/collect/snapshot.hpp>`.

#include <brickprof/collect/snapshot.hpp>
