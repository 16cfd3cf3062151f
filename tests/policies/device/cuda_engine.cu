// The recording headers and macros under nvcc.

#include <string>

#include <brickprof/conformance/device.hpp>
#include <brickprof/global.hpp>

#include "cuda_engine.hpp"

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

static void launch(cudaStream_t stream) {
  // [launch]
  BRICKPROF_DEVICE_SCOPE(prof, "Spin", stream, bp::kernel({.device = 0, .stream = 1}));
  spin<<<1, 1, 0, stream>>>(4'000'000);
  // [launch]
}

void take_step(cudaStream_t stream, int number) {
  BRICKPROF_SCOPE(bp::global, "Global");
  BRICKPROF_TAG(prof, "layer", number);
  BRICKPROF_SPAN(whole, prof, "Whole");
  BRICKPROF_SCOPE_AS(op, prof, bp::inference::BrickId::RmsNorm, {.elements = number});
  BRICKPROF_ANNOTATE(op, bp::arg("rows", number));
  const std::string name = "Dynamic";
  BRICKPROF_NEXT(op, name);
  BRICKPROF_INSTANT(prof, "Mark");
  BRICKPROF_COUNTER(prof, "Depth", number);
  launch(stream);
  BRICKPROF_STOP(op);
  BRICKPROF_STEP(prof);
}

bp::conformance::result check_timer(cudaStream_t stream) {
  const auto enqueue = [&](bp::device::cuda_timer::marks&) { spin<<<1, 1, 0, stream>>>(4'000'000); };
  return bp::conformance::check_device_timer<bp::device::cuda_timer>(stream, enqueue);
}
