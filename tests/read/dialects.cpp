#include <string>

#include <range/v3/algorithm/find.hpp>

#include "inputs.hpp"

namespace dialects {

using namespace inputs;

const bp::event& first_of(const bp::profile& result, bp::event_kind kind) {
  const auto found = ranges::find(result.timeline.events, kind, &bp::event::kind);
  REQUIRE(found != result.timeline.events.end());
  return *found;
}

bp::profile sample(const std::string& name) {
  bp::profile result;
  const bp::status outcome = bp::load(READ_SAMPLES "/" + name, result);
  INFO(outcome.message());
  REQUIRE(static_cast<bool>(outcome));
  return result;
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

}  // namespace dialects
