#pragma once
// What cuda_engine.cu, compiled by nvcc, shares with cuda_main.cpp, compiled by the host's compiler.

#include <brickprof/conformance/result.hpp>

// [profiler]
#include <brickprof/brickprof.hpp>
#include <brickprof/policies/device/cuda.hpp>
namespace bp = brickprof;

using Profiler = bp::profiler<bp::inference::bricks, bp::storage::ring<65536>, bp::device::cuda<>>;
inline constinit Profiler prof;
// [profiler]

void take_step(cudaStream_t stream, int number);
bp::conformance::result check_timer(cudaStream_t stream);
