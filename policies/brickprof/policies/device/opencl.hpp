#pragma once
/// \file
/// Device time from OpenCL's events. It needs OpenCL's headers, version 1.1 or later, and its library.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/detail/numbers.hpp>
#include <brickprof/policies/device/deferred.hpp>

#if __has_include(<CL/cl.h>)
#if !defined(CL_TARGET_OPENCL_VERSION) && !defined(CL_HPP_TARGET_OPENCL_VERSION)
/// The headers' own default, which they otherwise announce in each file.
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace brickprof::inline v1::device {

/// Reads the operation's own event: pass the scope's `marks()` as the enqueueing call's last argument.
/// Markers around the call would need no help, but read far too long on some devices.
struct opencl_timer {
  static constexpr std::string_view name = "OpenCL device time";
  using queue = cl_command_queue;
  using marks = cl_event;

  static status begin(queue on, marks& /*event*/) noexcept {
    cl_command_queue_properties properties = 0;
    const cl_int error =
        clGetCommandQueueInfo(on, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
    if (error != CL_SUCCESS) return failure("clGetCommandQueueInfo", error);
    if ((properties & CL_QUEUE_PROFILING_ENABLE) != 0) return {};
    return status{errc::unavailable, {"the queue was made without CL_QUEUE_PROFILING_ENABLE"}};
  }

  static status end(queue /*on*/, marks& event) noexcept {
    if (event != nullptr) return {};
    return status{errc::unavailable, {"the enqueueing call failed, or was not given the scope's marks()"}};
  }

  static bool finished(const marks& event) noexcept {
    const cl_int stage = stage_of(event);
    // A driver may hold a command back until its queue is flushed.
    queue on = nullptr;
    if (stage == CL_QUEUED && clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(queue),
                                             static_cast<void*>(&on), nullptr) == CL_SUCCESS) {
      clFlush(on);
    }
    return stage <= CL_COMPLETE;
  }

  static status read(const marks& event, device_times& times) noexcept {
    if (const cl_int stage = stage_of(event); stage != CL_COMPLETE) return failure("the command", stage);
    cl_int error = CL_SUCCESS;
    const auto time_of = [&](cl_profiling_info moment) -> std::uint64_t {
      cl_ulong ns = 0;
      if (error == CL_SUCCESS) error = clGetEventProfilingInfo(event, moment, sizeof ns, &ns, nullptr);
      return ns;
    };
    times = {time_of(CL_PROFILING_COMMAND_QUEUED), time_of(CL_PROFILING_COMMAND_START),
             time_of(CL_PROFILING_COMMAND_END)};
    return error == CL_SUCCESS ? status{} : failure("clGetEventProfilingInfo", error);
  }

  static void release(marks& event) noexcept {
    if (event != nullptr) clReleaseEvent(event);
  }

 private:
  /// An execution status, or an error, which is negative.
  static cl_int stage_of(cl_event event) noexcept {
    cl_int stage = CL_COMPLETE;
    const cl_int error =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof stage, &stage, nullptr);
    return error != CL_SUCCESS ? error : stage;
  }

  static status failure(std::string_view what, cl_int error) noexcept {
    return status{errc::unavailable, {what, " failed with OpenCL error ", detail::integer_text(error)}};
  }
};

}  // namespace brickprof::inline v1::device
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
