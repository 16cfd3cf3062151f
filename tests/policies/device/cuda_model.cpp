// The CUDA timer against a model of the runtime's calls. It checks the timer's own logic, and proves nothing
// about a GPU.

#include <brickprof/conformance/device.hpp>
#include <brickprof/policies/device/cuda.hpp>

#include "session/common.hpp"

struct CUstream_st {
  std::uint64_t free_at = 0;
  bool capturing = false;
};

struct CUevent_st {
  std::uint64_t at = 0;
};

namespace session_test::cuda_test {

int live_objects = 0;
cudaError_t last_error = cudaSuccess;

template <class Object>
cudaError_t make(Object** made) {
  *made = new Object;
  return ++live_objects, cudaSuccess;
}

template <class Object>
cudaError_t destroy(Object* made) {
  delete made;
  return --live_objects, cudaSuccess;
}

TEST_CASE("the CUDA timer conforms on a model of the runtime, and frees all that it made") {
  CUstream_st stream;
  const auto enqueue = [&](auto& /*marks*/) { stream.free_at += 2'000'000; };
  last_error = GENERATE(cudaSuccess, cudaErrorInvalidValue);
  const cudaError_t programs_error = last_error;
  CHECK(bp::conformance::check_device_timer<bp::device::cuda_timer>(&stream, enqueue).message().empty());
  CHECK(live_objects == 0);
  CHECK((last_error == cudaSuccess) == (programs_error == cudaSuccess));
}

TEST_CASE("the CUDA timer keeps an old anchor for the operations that use it") {
  CUstream_st stream;
  bp::device::cuda_timer timer;
  std::array<bp::device::cuda_timer::marks, 2> marks{};
  std::array<bp::device_times, 2> times{};
  REQUIRE((timer.begin(&stream, marks[0]) && timer.end(&stream, marks[0])));
  std::this_thread::sleep_for(1001ms);
  REQUIRE((timer.begin(&stream, marks[1]) && timer.end(&stream, marks[1])));
  REQUIRE((timer.read(marks[0], times[0]) && timer.read(marks[1], times[1])));
  CHECK(times[0].start_ns + 500'000'000 < times[1].start_ns);
  for (auto& each : marks) timer.release(each);
  CHECK(live_objects == 2);  // The idle stream and one anchor.
}

TEST_CASE("the CUDA timer adds nothing to a graph that is being captured") {
  CUstream_st stream{.capturing = true};
  bp::device::cuda_timer timer;
  bp::device::cuda_timer::marks marks{};
  CHECK(has(timer.begin(&stream, marks).message(), "captured"));
  timer.release(marks);
  CHECK((live_objects == 0 && stream.free_at == 0));
}

}  // namespace session_test::cuda_test

namespace model = session_test::cuda_test;

cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
cudaError_t cudaPeekAtLastError() { return model::last_error; }
cudaError_t cudaGetLastError() { return std::exchange(model::last_error, cudaSuccess); }
const char* cudaGetErrorName(cudaError_t /*error*/) { return "error"; }
const char* cudaGetErrorString(cudaError_t /*error*/) { return "of the model"; }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* /*mode*/) { return cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return model::make(stream);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return model::destroy(stream); }
cudaError_t cudaEventCreate(cudaEvent_t* event) { return model::make(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return model::destroy(event); }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = stream->capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->at = stream->free_at = std::max(stream->free_at, brickprof::clock::steady::now());
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return brickprof::clock::steady::now() >= event->at ? cudaSuccess : model::last_error = cudaErrorNotReady;
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  *ms = static_cast<float>(static_cast<std::int64_t>(end->at - start->at)) / 1e6F;
  return cudaEventQuery(end);
}
