#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <range/v3/algorithm/find.hpp>

#include <brickprof/profile/collectives.hpp>

#include "inputs.hpp"

namespace dialects {

using namespace inputs;

const bp::event& first_of(const bp::profile& result, bp::event_kind kind) {
  const auto found = ranges::find(result.timeline.events, kind, &bp::event::kind);
  REQUIRE(found != result.timeline.events.end());
  return *found;
}

TEST_CASE("PyTorch: steps, streams, launches, and slices that are not work") {
  const bp::profile result = sample("pytorch.json");
  CHECK(result.steps.count == 1);
  CHECK(result.steps.total_ns == 100'000);
  CHECK(paths_of(result) == "aten::linear aten::linear/aten::mm aten::linear/aten::mm/hipLaunchKernel");
  CHECK(result.bricks.size() == 8);
  CHECK(brick(result, "aten::linear").count == 1);
  CHECK(result.wall_base_ns == 1'700'000'000'000'005'000);
  CHECK(result.processes.at(0).name == "rank 3: python");

  const bp::device_summary device = bp::summarize_device(result).value();
  CHECK(device.span_ns == 70'000);
  CHECK(device.idle_ns == 23'000);
  CHECK(device.compute_ns == 20'000);
  CHECK(device.communication_ns == 30'000);
  CHECK(device.overlap_ns == 10'000);
  CHECK(device.transfer_bytes == 4096);
  CHECK(first_of(result, bp::event_kind::transfer).direction == bp::transfer_direction::host_to_device);

  const bp::event& launch = first_of(result, bp::event_kind::launch);
  const bp::event& kernel = first_of(result, bp::event_kind::kernel);
  CHECK(launch.flow == 11);
  CHECK(kernel.flow == 11);
  CHECK(launch.start == 7000);
  CHECK(kernel.thread == 50);
  CHECK(kernel.device == 2);
  CHECK(kernel.stream == 7);
}

TEST_CASE("older PyTorch: other categories, string ids, and arrows without correlation ids") {
  const bp::profile result = read(R"([
    {"ph":"X","cat":"Operator","name":"ProfilerStep#5","pid":9,"tid":"9","ts":0,"dur":50},
    {"ph":"X","cat":"Runtime","name":"cudaLaunchKernel","pid":9,"tid":"10","ts":1,"dur":2},
    {"ph":"s","id":4,"pid":9,"tid":"10","ts":1,"cat":"async","name":"launch"},
    {"ph":"X","cat":"Kernel","name":"gemm","pid":0,"tid":"stream 7","ts":5,"dur":6,"args":{"stream":7}},
    {"ph":"f","id":4,"pid":0,"tid":"stream 7","ts":5,"cat":"async","name":"launch","bp":"e"},
    {"ph":"X","cat":"Memset","name":"Memset","pid":0,"tid":"stream 7","ts":11,"dur":1,"args":{"stream":7}},
    {"ph":"X","name":"mm","pid":"CPU functions","tid":1,"ts":0,"dur":3},
    {"ph":"X","name":"mm","pid":"CUDA functions","tid":0,"ts":5,"dur":6}])");
  CHECK(result.steps.count == 1);
  CHECK(bp::summarize_device(result)->compute_ns == 6000);
  CHECK(bp::summarize_device(result)->busy_ns == 7000);
  CHECK(first_of(result, bp::event_kind::launch).flow == 4);
  CHECK(first_of(result, bp::event_kind::kernel).thread == 10);
  CHECK(brick(result, "mm").count == 1);
}

TEST_CASE("ONNX Runtime: a parent follows its child even when their times are equal") {
  const bp::profile result = read(R"([
    {"cat":"Node","ph":"X","name":"node","ts":1,"dur":5}, {"cat":"Session","ph":"X","name":"execute","ts":1,"dur":8},
    {"cat":"Session","ph":"X","name":"model_run","ts":1,"dur":8},
    {"cat":"Kernel","ph":"X","name":"add","pid":-1,"tid":-1,"ts":2,"dur":33,"args":{"stream":"14"}}])");
  CHECK(paths_of(result) == "model_run model_run/execute model_run/execute/node");
  CHECK(brick(result, "execute").self_ns == 3000);
  CHECK(first_of(result, bp::event_kind::kernel).stream == 14);
}

TEST_CASE("clang: sums are not counted again") {
  const bp::profile result = read(R"({"traceEvents":[
    {"pid":1,"tid":1,"ph":"X","ts":2,"dur":3,"name":"Instantiate"}, {"pid":1,"tid":1,"ph":"X","ts":1,"dur":9,"name":"Instantiate"},
    {"pid":1,"tid":1,"ph":"X","ts":20,"dur":1,"name":"Total eclipse"},
    {"pid":1,"tid":2,"ph":"X","ts":0,"dur":9,"name":"Total Instantiate","args":{"count":1,"avg ms":0}}],
    "beginningOfTime":1700000000000000})");
  CHECK(result.bricks.size() == 2);
  CHECK(result.self_ns() == 10'000);
  CHECK(brick(result, "Instantiate").total_ns == 9000);
  CHECK(result.wall_base_ns == 1'700'000'000'000'000'000);
}

TEST_CASE("TensorFlow 2: a kernel counts on its stream and on no derived track") {
  const bp::profile result = sample("tensorflow.json");
  CHECK(result.bricks.size() == 3);
  CHECK(result.steps.count == 1);
  CHECK(brick(result, "gemm").device.count == 1);
  CHECK(brick(result, "MatMul").count == 1);
  CHECK(first_of(result, bp::event_kind::kernel).stream == 13);
  CHECK(first_of(result, bp::event_kind::launch).flow == 5);
  CHECK(first_of(result, bp::event_kind::transfer).direction == bp::transfer_direction::device_to_host);
}

TEST_CASE("TensorFlow 1: dispatch is on the host, and stream:all repeats the streams") {
  const bp::profile result = read(R"({"traceEvents":[
    {"ph":"M","name":"process_name","pid":1,"args":{"name":"/job:localhost/replica:0/task:0/device:GPU:0 Compute"}},
    {"ph":"M","name":"process_name","pid":3,"args":{"name":"/device:GPU:0/stream:14 Compute"}},
    {"ph":"M","name":"process_name","pid":5,"args":{"name":"/device:GPU:0/stream:all Compute"}},
    {"ph":"X","cat":"Op","name":"MatMul","pid":1,"tid":0,"ts":0,"dur":2},
    {"ph":"X","cat":"Op","name":"MatMul","pid":3,"tid":0,"ts":1,"dur":7},
    {"ph":"X","cat":"Op","name":"MatMul","pid":5,"tid":0,"ts":1,"dur":7}]})");
  CHECK(brick(result, "MatMul").total_ns == 2000);
  CHECK(brick(result, "MatMul").device.total_ns == 7000);
}

/// Microseconds of device events, by process and device.
using device_times = std::map<std::pair<std::uint32_t, int>, std::uint64_t>;

device_times by_device(const bp::profile& result) {
  device_times times;
  for (const bp::event& each : result.timeline.events) {
    if (bp::on_device(each.kind)) times[{each.process, each.device}] += each.duration / 1000;
  }
  return times;
}

bp::device_summary device_of(const bp::profile& result) { return bp::summarize_device(result).value(); }

TEST_CASE("collectives are known by whole words") {
  for (const char* name : {"AllReduce",
                           "all_gather_into_tensor",
                           "reduce-scatter.3",
                           "AlltoAll",
                           "ALLREDUCE",
                           "NEGOTIATE_ALLGATHER",
                           "MPI_Bcast",
                           "mpi_barrier",
                           "MPI_Iallreduce",
                           "gloo:broadcast",
                           "nccl:barrier",
                           "ncclDevKernel_SendRecv",
                           "_Z28ncclKernel_Broadcast",
                           "c10d::broadcast_",
                           "HorovodBroadcast",
                           "hcom_broadcast_",
                           "collective-permute-done",
                           "void vllm::cross_device_reduce_1stage<half, 2>",
                           "deep_ep::intranode::dispatch",
                           "twoShotAllReduceKernel"}) {
    INFO(name);
    CHECK(bp::is_collective(name));
  }
  for (const char* name :
       {"", "barrier", "Barrier", "aten::broadcast_tensors", "reduce_kernel", "small_reduce", "smallreduce",
        "CallGather", "install_to_all", "scatter_reduce", "FuncClass", "sync_clock", "igloo:", "compile",
        "mpix", "MPI_Comm_rank", "distributed_c10d.py(9): get_rank"}) {
    INFO(name);
    CHECK(!bp::is_collective(name));
  }
  const bp::device_summary device = device_of(sample("cases/custom_all_reduce.json"));
  CHECK(device.communication_ns == 80'000);
  CHECK(device.compute_ns == 20'000);
  const bp::profile horovod = sample("cases/horovod.json");
  REQUIRE(horovod.bricks.size() == 3);
  for (const bp::brick_stats& each : horovod.bricks) CHECK(bp::is_collective(each.name));
}

TEST_CASE("PyTorch: Intel's queues, waits for events, and slices on no stream") {
  const bp::profile intel = sample("cases/intel_gpu.json");
  CHECK(device_of(intel).span_ns == 1'900'000);
  CHECK(device_of(intel).compute_ns == 1'800'000);
  CHECK(brick(intel, "gemm").count == 0);

  const bp::profile result = read(R"([
    {"ph":"X","cat":"kernel","name":"on the host","pid":9,"ts":0,"dur":2,"args":{"device":"cpu"}},
    {"ph":"X","name":"unsigned","pid":9,"ts":3,"dur":2,"args":{"stream":4294967295}},
    {"ph":"X","cat":"gpu_memcpy","name":"Memcpy M2D","pid":0,"ts":0,"dur":5,"args":{"device":0,"sycl queue":64}},
    {"ph":"X","cat":"mtia_ccp_events","name":"event_wait","pid":0,"ts":5,"dur":40,"args":{"stream":1}},
    {"ph":"X","cat":"cuda_sync","name":"Context Sync","pid":0,"ts":45,"dur":1,"args":{"stream":4294967295,"device":-1}},
    {"ph":"X","cat":"overhead","name":"Activity Buffer Request","pid":-1,"ts":0,"dur":50},
    {"ph":"X","cat":"kernel","name":"copy","pid":0,"ts":46,"dur":4,"args":{"stream":1}}])");
  CHECK(paths_of(result) == "on the host unsigned");
  CHECK(first_of(result, bp::event_kind::transfer).direction == bp::transfer_direction::host_to_device);
  CHECK(first_of(result, bp::event_kind::transfer).stream == 64);
  CHECK(device_of(result).compute_ns == 4000);
  CHECK(by_device(result) == device_times{{{9, 0}, 50}});
  CHECK(result.warnings.empty());
}

TEST_CASE("a profiler's own work is no brick, and no part of its caller's self time") {
  const bp::profile jax = sample("cases/jax_start_trace.json");
  CHECK(paths_of(jax) == "run");
  const bp::profile result = read(R"([
    {"ph":"X","name":"main","ts":0,"dur":1000}, {"ph":"X","name":"$profiler.py:91 start_trace","ts":10,"dur":900},
    {"ph":"X","name":"$bridge.py:5 get_backend","ts":20,"dur":800}, {"ph":"X","name":"run","ts":910,"dur":60},
    {"ph":"X","cat":"python_function","name":"torch/profiler/profiler.py(713): __exit__","ts":980,"dur":15}])");
  for (const bp::profile& each : {result, read(written<bp::format::chrome>(result))}) {
    CHECK(paths_of(each) == "main main/run");
    CHECK(brick(each, "main").self_ns == 25'000);
    CHECK(each.timeline.events.size() == 5);
  }
}

TEST_CASE("Python frames lose their heap addresses, and other names keep theirs") {
  const char* const view = "<built-in method view of Tensor object>";
  CHECK(brick(sample("cases/python_address_before.json"), view).total_ns == 100'000);
  CHECK(brick(sample("cases/python_address_after.json"), view).total_ns == 900'000);
  CHECK(paths_of(read(R"([{"ph":"X","name":"<f of <a at 0x1f> at 0xAB>","ts":0,"dur":2},
                          {"ph":"X","name":"f<int> at 0x40","ts":2,"dur":1}])")) ==
        "<f of <a>> f<int> at 0x40");
}

TEST_CASE("XLA: copies are transfers, and control flow counts only where its ops are not listed") {
  const bp::device_summary copies = device_of(sample("cases/tpu_copy_done.json"));
  CHECK(copies.transfer_ns == 90'000);
  CHECK(copies.compute_ns == 10'000);

  const bp::profile result = read(R"j([
    {"ph":"M","name":"process_name","pid":3,"args":{"name":"/device:TPU:1"}},
    {"ph":"M","name":"thread_name","pid":3,"tid":2,"args":{"name":"XLA Ops"}},
    {"ph":"X","name":"while.1","pid":3,"tid":2,"ts":0,"dur":100},
    {"ph":"X","name":"%fusion.2 = f32[] fusion(%all-reduce.1)","pid":3,"tid":2,"ts":0,"dur":10},
    {"ph":"X","name":"conditional","pid":3,"tid":2,"ts":0,"dur":10},
    {"ph":"X","name":"all-reduce.1","pid":3,"tid":2,"ts":10,"dur":80},
    {"ph":"X","name":"while.7","pid":3,"tid":2,"ts":100,"dur":5},
    {"ph":"X","name":"copy_fusion","pid":3,"tid":2,"ts":105,"dur":1}])j");
  CHECK(result.bricks.size() == 4);
  CHECK(device_of(result).compute_ns == 16'000);
  CHECK(device_of(result).communication_ns == 80'000);
  CHECK(device_of(result).overlap_ns == 0);
  CHECK(by_device(result) == device_times{{{3, 1}, 96}});
  CHECK(result.warnings.empty());
}

TEST_CASE("JAX: the outermost slice with a step_num is a step, on the host or else on one device") {
  const std::string device = R"([
    {"ph":"M","name":"process_name","pid":3,"args":{"name":"/device:TPU:0"}},
    {"ph":"M","name":"thread_name","pid":3,"tid":1,"args":{"name":"Steps"}},
    {"ph":"X","name":"0","pid":3,"tid":1,"ts":5,"dur":7,"args":{"step_num":"0"}})";
  CHECK(read(device + "]").steps.total_ns == 7000);
  const bp::profile result = read(device + R"(,
    {"ph":"X","name":"train","pid":7,"ts":0,"dur":20,"args":{"step_num":"0"}},
    {"ph":"X","name":"inner","pid":7,"ts":1,"dur":5,"args":{"step_num":"0"}},
    {"ph":"X","name":"train","pid":7,"ts":20,"dur":30,"args":{"step_num":1}}])");
  CHECK(result.steps.count == 2);
  CHECK(result.steps.total_ns == 50'000);
  CHECK(paths_of(result) == "inner");
}

TEST_CASE("ONNX Runtime: ops are categories, runs are steps, and sizes are work") {
  const std::string trace = R"([
    {"cat":"Session","ph":"X","name":"model_loading_uri","ts":0,"dur":100},
    {"cat":"Session","ph":"X","name":"session_initialization","ts":100,"dur":900},
    {"cat":"Node","ph":"X","name":"mm_kernel_time","tid":2,"ts":1002,"dur":5,
     "args":{"op_name":"MatMul","activation_size":"64","parameter_size":"256","output_size":"16"}},
    {"cat":"Session","ph":"X","name":"SequentialExecutor::Execute","ts":1001,"dur":8},
    {"cat":"Session","ph":"X","name":"model_run","ts":1000,"dur":10}])";
  const bp::profile result = read(trace, {.arguments = false});
  CHECK(result.steps.total_ns == 10'000);
  CHECK(brick(result, "model_run").self_ns == 2000);
  CHECK(brick(result, "mm_kernel_time").category == "MatMul");
  CHECK(brick(result, "mm_kernel_time").bytes_in == 320);
  CHECK(brick(result, "mm_kernel_time").bytes_out == 16);
  CHECK(brick(result, "model_loading_uri").category == "start-up");
  REQUIRE(result.tag_groups.size() == 2);
  CHECK(result.tag_groups[0].tags.at("phase") == "inference");
  CHECK(result.tag_groups[0].steps.count == 1);
  CHECK(result.tag_groups[0].self_ns() == 15'000);
  CHECK(result.tag_groups[1].tags.at("phase") == "start-up");
  CHECK(result.tag_groups[1].self_ns() == 1'000'000);
  CHECK(json_of(read(written<bp::format::chrome>(read(trace)))) == json_of(result));
}

TEST_CASE("tracks are chosen by the names of their processes and threads") {
  CHECK(!bp::summarize_device(sample("cases/ascend.json")));
  const bp::profile result = sample(
      "cases/ascend.json", {.device_tracks = {"Ascend Hardware"}, .ignore_tracks = {"Overlap Analysis"}});
  CHECK(device_of(result).span_ns == 100'000);
  CHECK(device_of(result).idle_ns == 80'000);
  CHECK(first_of(result, bp::event_kind::kernel).stream == 3);
  CHECK(result.bricks.size() == 2);
  CHECK(result.find("Free") == nullptr);
  CHECK(result.warnings.empty());

  const bp::profile by_thread =
      sample("cases/ascend.json", {.device_tracks = {"stream", "NPU"}, .ignore_tracks = {"Free"}});
  CHECK(brick(by_thread, "MatMul").device.count == 2);
  CHECK(brick(by_thread, "Computing").count == 2);
  CHECK(by_thread.warnings.size() == 1);
  CHECK(warns(by_thread, R"(No process or thread has "NPU")"));
  CHECK(warns(read(json_of(result), {.ignore_tracks = {"Free"}}), "no Chrome-format trace"));
}

TEST_CASE("each device has one pair of process and number, and no other has that pair") {
  const device_times four = by_device(sample("cases/four_devices.json"));
  CHECK(four == device_times{{{0, 0}, 400}, {{1, 1}, 400}, {{2, 2}, 400}, {{3, 3}, 400}});
  CHECK(by_device(sample("pytorch.json")) == device_times{{{50, 2}, 57}});
  // Both say that they are device 0, and a third does not say.
  CHECK(by_device(read(R"([{"ph":"X","name":"host","pid":9,"ts":0,"dur":1},
    {"ph":"X","name":"k","pid":1,"ts":0,"dur":10,"args":{"stream":7,"device":0}},
    {"ph":"X","name":"k","pid":2,"ts":0,"dur":20,"args":{"stream":7,"device":0}},
    {"ph":"X","name":"k","pid":3,"ts":0,"dur":30,"args":{"stream":7}}])")) ==
        device_times{{{9, 0}, 10}, {{9, 1}, 20}, {{9, 2}, 30}});
  // A kernel whose launch is missing stays with its device's others.
  CHECK(by_device(read(R"([{"ph":"X","name":"idle rank","pid":8,"ts":0,"dur":1},
    {"ph":"X","name":"launch","pid":9,"ts":0,"dur":1,"args":{"correlation":5}},
    {"ph":"X","name":"k","pid":1,"ts":2,"dur":10,"args":{"stream":7,"correlation":5}},
    {"ph":"X","name":"k","pid":1,"ts":12,"dur":20,"args":{"stream":7}}])")) == device_times{{{9, 0}, 30}});
  CHECK(by_device(read(R"([{"ph":"M","name":"process_name","pid":3,"args":{"name":"/device:GPU:1/stream:14"}},
    {"ph":"M","name":"process_name","pid":4,"args":{"name":"/device:GPU:1/stream:15"}},
    {"ph":"X","name":"a","pid":3,"ts":0,"dur":50}, {"ph":"X","name":"b","pid":4,"ts":0,"dur":50}])")) ==
        device_times{{{3, 1}, 100}});
}

TEST_CASE("times that cannot be true get a warning") {
  const bp::profile zero = sample("cases/zero_timestamp_kernel.json");
  CHECK(device_of(zero).span_ns == 200'000);
  CHECK(device_of(zero).idle_ns == 0);
  CHECK(zero.elapsed_ns() == 210'000);
  CHECK(warns(zero, "1 event has the timestamp 0"));
  CHECK(warns(sample("cases/overlong_kernel.json"),
              R"(3 start inside another, first inside "attention" on stream 7)"));

  const auto kernels = [](const std::string& first, const std::string& second) {
    const std::string head = R"({"ph":"X","cat":"kernel","name":"k","args":{"stream":7,"correlation":1},)";
    return read("[" + head + first + "}," + head + second + "}]");
  };
  CHECK(warns(kernels(R"("ts":0,"dur":9e9)", R"("ts":9e9,"dur":5)"), "timestamp 0"));
  CHECK(warns(kernels(R"("ts":3,"dur":5)", R"("ts":4e12,"dur":5)"), "is empty for"));
  CHECK(warns(kernels(R"("ts":3,"dur":5)", R"("ts":9,"dur":4e12)"), "its duration is likely wrong"));
  CHECK(warns(kernels(R"("ts":0,"dur":500)", R"("ts":100,"dur":500)"), "Kernels overlap"));
  CHECK(kernels(R"("ts":0,"dur":19)", R"("ts":6,"dur":518)").warnings.empty());
  CHECK(kernels(R"("ts":0,"dur":5)", R"("ts":3e7,"dur":5)").warnings.empty());
  CHECK(warns(read(R"([{"ph":"X","name":"launch","ts":900,"dur":1,"args":{"correlation":5}},
    {"ph":"X","name":"k","pid":1,"ts":2,"dur":10,"args":{"stream":7,"correlation":5}}])"),
              "starts before its launch"));
}

}  // namespace dialects
