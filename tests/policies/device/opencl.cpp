// On the first OpenCL device, which in CI is PoCL's. The cases are hidden, and CTest runs them apart.

#include <array>

#include <brickprof/conformance/device.hpp>
#include <brickprof/policies/device/opencl.hpp>

#include "session/common.hpp"

namespace session_test::opencl_test {

using timed = bp::profiler<list, bp::storage::ring<1024>, to_string, bp::device::opencl<>>;

struct device : rig_of<timed> {
  cl_device_id id = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_program program = nullptr;
  cl_kernel spin = nullptr;
  cl_mem buffer = nullptr;

  device() {
    cl_platform_id platform = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr) != CL_SUCCESS) {
      std::puts("SKIPPED: run scripts/install opencl");
      std::exit(77);  // NOLINT(concurrency-mt-unsafe)
    }
    context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    const cl_queue_properties profiling[]{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    queue = clCreateCommandQueueWithProperties(context, id, profiling, nullptr);
    const char* source =
        "kernel void spin(global float* x) { for (int i = 0; i < 500000; ++i) *x = *x * 0.5f + 1; }";
    program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    REQUIRE(clBuildProgram(program, 1, &id, "", nullptr, nullptr) == CL_SUCCESS);
    spin = clCreateKernel(program, "spin", nullptr);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, nullptr, nullptr);
    REQUIRE(clSetKernelArg(spin, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)) == CL_SUCCESS);
  }

  device(const device&) = delete;

  ~device() {
    clFinish(queue);
    clReleaseMemObject(buffer);
    clReleaseKernel(spin);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  void enqueue(cl_event* event, cl_event after = nullptr) const {
    const std::size_t one = 1;
    REQUIRE(clEnqueueNDRangeKernel(queue, spin, 1, nullptr, &one, nullptr, after != nullptr ? 1 : 0,
                                   after != nullptr ? &after : nullptr, event) == CL_SUCCESS);
  }
};

TEST_CASE_METHOD(device, "the OpenCL timer conforms", "[.opencl]") {
  // [conformance]
  const bp::conformance::result checked = bp::conformance::check_device_timer<bp::device::opencl_timer>(
      queue, [&](cl_event& marks) { enqueue(&marks); });
  // [conformance]
  CHECK(checked.message().empty());
}

TEST_CASE_METHOD(device, "an OpenCL transfer has its direction, bytes and time", "[.opencl]") {
  const std::array<char, 4096> data{};
  {
    // [upload]
    BRICKPROF_DEVICE_SCOPE_AS(op, prof, "Upload", queue,
                              bp::transfer(bp::transfer_direction::host_to_device, data.size()));
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, data.size(), data.data(), 0, nullptr,
                         BRICKPROF_DEVICE_MARKS(op));
    // [upload]
  }
  REQUIRE(prof.flush());
  const bp::profile result = snapshot(prof);
  CHECK(stats(result, "Upload").device.bytes_in == 4096);
  CHECK(stats(result, "Upload").device.total_ns > 0);
  CHECK(std::ranges::count(result.timeline.events, bp::transfer_direction::host_to_device,
                           &bp::event::direction) == 1);
}

TEST_CASE_METHOD(device, "OpenCL kernels lie where the host saw them run", "[.opencl]") {
  const cl_event gate = clCreateUserEvent(context, nullptr);
  std::array<cl_event, 5> own{};
  for (cl_event& event : own) {
    BRICKPROF_DEVICE_SCOPE_AS(op, prof, a, queue, bp::kernel({.stream = 3}));
    enqueue(&event, gate);
    if (cl_event* const marks = op.marks()) clRetainEvent(*marks = event);
  }
  BRICKPROF_STEP(prof);  // It would hang here if it waited.
  CHECK(stats(snapshot(prof), "A").device.count == 0);
  std::this_thread::sleep_for(200ms);
  {
    BRICKPROF_SCOPE(prof, b);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
  }
  REQUIRE(prof.flush());

  const bp::profile result = snapshot(prof);
  const bp::event& open = *std::ranges::find(result.timeline.events,
                                             *result.timeline.find_label("B", "first"), &bp::event::label);
  std::size_t count = 0;
  for (const bp::event& each : result.timeline.events) {
    if (each.kind != bp::event_kind::kernel) continue;
    bp::device_times times;
    REQUIRE(bp::device::opencl_timer::read(own.at(count), times));
    CHECK(static_cast<double>(each.duration) == Approx(times.end_ns - times.start_ns).margin(2));
    // The mapping is as good as the quickest launch, and the two clocks' rates.
    const std::uint64_t slack = stats(result, "A").min_ns + open.end() / 1000;
    CHECK(each.start + slack >= open.start);
    CHECK(each.end() <= open.end() + slack);
    CHECK(each.stream == 3);
    clReleaseEvent(own.at(count++));
  }
  CHECK(count == own.size());
  clReleaseEvent(gate);
}

TEST_CASE_METHOD(device, "what OpenCL cannot time is unavailable", "[.opencl]") {
  std::string reason;
  SECTION("a queue without profiling") {
    reason = "CL_QUEUE_PROFILING_ENABLE";
    clReleaseCommandQueue(
        std::exchange(queue, clCreateCommandQueueWithProperties(context, id, nullptr, nullptr)));
    BRICKPROF_DEVICE_SCOPE_AS(op, prof, a, queue);
    enqueue(op.marks());
  }
  SECTION("marks that were not passed on") {
    reason = "marks()";
    BRICKPROF_DEVICE_SCOPE(prof, a, queue);
    enqueue(nullptr);
  }
  SECTION("no queue") {
    reason = "error -36";
    BRICKPROF_DEVICE_SCOPE(prof, a, nullptr);
  }
  REQUIRE(prof.flush());
  CHECK(has(snapshot(prof).unavailable.at("OpenCL device time"), reason));
  CHECK(stats(snapshot(prof), "A").count == 1);
}

}  // namespace session_test::opencl_test
