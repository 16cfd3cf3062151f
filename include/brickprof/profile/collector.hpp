#pragma once
/// \file
/// Forwards to `<brickprof/collect/collector.hpp>`.

#include <brickprof/collect/collector.hpp>
