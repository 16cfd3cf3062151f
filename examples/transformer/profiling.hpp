#pragma once
// Included by every instrumented file.

// [profiler]
#include <brickprof/brickprof.hpp>
namespace bp = brickprof;

#ifndef ENGINE_PROFILE
#define ENGINE_PROFILE 1
#endif

using Report = bp::sink::text<bp::standard_output>;
using Statistics = bp::sink::json<bp::file<"transformer.json">>;
using Profiler =
    bp::profiler<bp::inference::bricks, bp::enabled<ENGINE_PROFILE>, bp::storage::histogram,
                 bp::storage::call_tree, bp::storage::ring<65536>, bp::storage::by_tag<"phase", "layer">,
                 Report, Statistics, bp::sink::chrome<bp::file<"transformer.trace.json">>>;
inline constinit Profiler prof;
// [profiler]
