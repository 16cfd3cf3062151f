#pragma once
/// \file
/// What other tools mean by the names of their events and tracks, as tables of rules. In each table the first
/// rule that fits decides. Patterns are those of `folded_text::matches`.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/profile/collectives.hpp>
#include <brickprof/read/detail/folded_text.hpp>
#include <brickprof/vocabulary.hpp>

namespace brickprof::inline v1::detail {

enum class slice_role : std::uint8_t {
  plain,           ///< On the host, unless it names a stream or its track says otherwise.
  host,            ///< On the host, even if it names a stream.
  device,          ///< On a device, even if it names no stream.
  step,            ///< One iteration.
  outermost_step,  ///< One iteration, unless it lies in another.
  scope_and_step,  ///< A brick's call that is an iteration too.
  annotation,      ///< Repeats or sums up other slices.
  profiler,        ///< The tool's own work, with the slices of its category inside it.
  ignored,         ///< Of a track: its events are left out.
};

/// Fields of work, and the arguments that add up to each.
struct work_rule {
  std::string_view field;
  std::array<std::string_view, 2> arguments;
};

struct slice_rule {
  std::string_view category = "*";
  std::string_view name = "*";
  std::string_view argument = {};  ///< The key of one that the slice must have.
  bool argument_is_number = false;
  slice_role role = slice_role::plain;
  std::string_view new_category = {};
  bool argument_is_category = false;
  std::string_view phase = {};
  std::array<work_rule, 2> work = {};
};

inline constexpr slice_rule slice_rules[]{
    // PyTorch, on NVIDIA's, AMD's, Intel's and Meta's devices.
    {.category = "gpu_user_annotation", .role = slice_role::annotation},
    {.category = "Trace", .name = "pytorch profiler*", .role = slice_role::annotation},
    {.name = "profilerstep#*", .role = slice_role::step},
    {.category = "overhead",
     .name = "activity buffer*|buffer flush|command buffer full|cupti*|driver compiler|instrumentation|"
             "lazy function loading|resource|runtime triggered module loading|unknown",
     .role = slice_role::annotation},
    {.category = "python_function",
     .name = "*torch/profiler/profiler.py(*): start|*torch/profiler/profiler.py(*): stop|"
             "*torch/profiler/profiler.py(*): step|*torch/profiler/profiler.py(*): __e*__|"
             "*torch/*/profiler.py(*): *_trace|*torch/profiler/profiler.py(*): _transit_action|"
             "<built-in * _disable_profiler*|<built-in * _enable_profiler*",
     .role = slice_role::profiler},
    {.name = "cudaProfilerStart|cudaProfilerStop", .role = slice_role::profiler},
    {.category = "cpu_op|operator|user_annotation|runtime|cuda_runtime|cuda_driver|xpu_runtime|xpu_driver|"
                 "mtia_runtime|privateuse1_runtime|privateuse1_driver",
     .role = slice_role::host},
    {.category = "gpu_memcpy|gpu_memset|cuda_sync|mtia_ccp_events", .role = slice_role::device},
    {.category = "kernel", .argument = "device", .argument_is_number = true, .role = slice_role::device},
    {.category = "kernel", .argument = "sycl queue", .role = slice_role::device},

    // ONNX Runtime. Older versions of PyTorch also write "Kernel".
    {.category = "Session",
     .name = "model_loading*|session_initialization",
     .role = slice_role::host,
     .new_category = "start-up",
     .phase = "start-up"},
    {.category = "Session", .name = "model_run", .role = slice_role::scope_and_step, .phase = "inference"},
    {.category = "Node",
     .argument = "op_name",
     .role = slice_role::host,
     .argument_is_category = true,
     .phase = "inference",
     .work = {{{"bytes_in", {"activation_size", "parameter_size"}}, {"bytes_out", {"output_size"}}}}},
    {.category = "Kernel",
     .argument = "op_name",
     .role = slice_role::device,
     .argument_is_category = true,
     .phase = "inference"},
    {.category = "Kernel", .role = slice_role::device},

    // JAX and TensorFlow.
    {.name = "$profiler.py:* start_trace|$profiler.py:* stop_trace|$profiler.py:* stop_and_get_fdo_profile|"
             "$profiler_v2.py:* start|$profiler_v2.py:* stop",
     .role = slice_role::profiler},
    {.argument = "step_num", .role = slice_role::outermost_step},

    // clang's sums, one for each name.
    {.name = "Total *", .argument = "avg ms", .role = slice_role::annotation},
};

/// What a slice on a device is. Where no rule fits it is a kernel, or a collective if `is_collective` says
/// so.
struct device_rule {
  std::string_view category = "*";
  std::string_view name = "*";
  event_kind kind = event_kind::kernel;
};

inline constexpr device_rule device_rules[]{
    // PyTorch and TensorFlow.
    {.category = "*memset*|*_sync*", .kind = event_kind::device_other},
    {.name = "memset*|stream sync*|stream wait*|event sync*|context sync*|event_wait*|event_record*",
     .kind = event_kind::device_other},
    {.category = "*memcpy*", .kind = event_kind::transfer},
    {.name = "memcpy*|dma*", .kind = event_kind::transfer},
    // XLA's ops, whose names may end in a number. PyTorch's kernels may have any name.
    {.category = "!kernel",
     .name = "copy|copy.*|copy-start*|copy-done*|*slice-start*|*slice-done*|infeed*|outfeed*",
     .kind = event_kind::transfer},
    {.category = "!kernel",
     .name = "send|send.*|send-done*|recv|recv.*|recv-done*",
     .kind = event_kind::collective},
};

struct direction_rule {
  std::string_view name;
  transfer_direction direction;
};

/// To Intel, "M" is the host's ordinary memory.
inline constexpr direction_rule direction_rules[]{
    {"*dtod*|*d2d*|*ptop*|*p2p*|*devicetodevice*", transfer_direction::device_to_device},
    {"*dtoh*|*d2h*|*d2m*|*devicetohost*|outfeed*", transfer_direction::device_to_host},
    {"*htod*|*h2d*|*m2d*|*hosttodevice*|infeed*", transfer_direction::host_to_device},
};

/// XLA's control flow. On a device, such an op is an annotation if it encloses others.
inline constexpr std::string_view control_flow_names =
    "while|while.*|while_*|conditional|conditional.*|cond|cond.*|call|call.*|closed_call*|scan|scan.*";

/// What follows from a slice's name and category alone.
struct label_meaning {
  std::vector<const slice_rule*> rules;       ///< Those that fit. All but the last ask for an argument.
  event_kind on_device = event_kind::kernel;  ///< Its kind if it turns out to be on a device.
  transfer_direction direction = transfer_direction::unknown;
  bool is_control_flow = false;

  label_meaning(std::string_view name_text, std::string_view category_text) {
    const folded_text name{name_text};
    const folded_text category{category_text};
    for (const slice_rule& rule : slice_rules) {
      if (!category.matches(rule.category) || !name.matches(rule.name)) continue;
      rules.push_back(&rule);
      if (rule.argument.empty()) break;
    }
    // XLA may give an op's whole text: "%copy.1 = f32[8] copy(%all-reduce.2)".
    if (name_text.starts_with('%')) name_text = name_text.substr(1, name_text.find(' ') - 1);
    const folded_text op{name_text};
    is_control_flow = op.matches(control_flow_names);
    on_device = kind_of(op, category).value_or(is_collective(name_text) ? event_kind::collective : on_device);
    if (on_device == event_kind::transfer) direction = direction_of(op);
  }

  /// Its role where no argument says otherwise.
  [[nodiscard]] slice_role role() const noexcept {
    return !rules.empty() && rules.back()->argument.empty() ? rules.back()->role : slice_role::plain;
  }

 private:
  static std::optional<event_kind> kind_of(const folded_text& name, const folded_text& category) {
    for (const device_rule& rule : device_rules) {
      if (category.matches(rule.category) && name.matches(rule.name)) return rule.kind;
    }
    return std::nullopt;
  }

  static transfer_direction direction_of(const folded_text& name) {
    for (const direction_rule& rule : direction_rules) {
      if (name.matches(rule.name)) return rule.direction;
    }
    return transfer_direction::unknown;
  }
};

struct track_rule {
  std::string_view process;
  std::string_view thread;
  slice_role role;
};

inline constexpr std::string_view xla_devices = "*/device:gpu:*|*/device:tpu:*|*/gpu:*";

/// TensorFlow and JAX say where a slice ran only in the names of its process and thread, and so does
/// PyTorch's autograd profiler. They show each kernel on several tracks, of which one may count.
inline constexpr track_rule track_rules[]{
    {"cuda functions", "*", slice_role::annotation},
    // TensorFlow 1 has a process for each stream, and puts the host's dispatch under "/job:.../device:GPU:0".
    {"*/job:* compute*|*/job:* tensors*", "*", slice_role::plain},
    {"*gpu:*/stream:all*", "*", slice_role::annotation},
    {"*gpu:*/stream:*|*gpu:*/stream#*", "*", slice_role::device},
    {xla_devices, "*stream #*", slice_role::device},
    {"*/device:tpu:*", "xla ops", slice_role::device},
    {xla_devices, "steps", slice_role::step},
    {xla_devices, "*", slice_role::annotation},
};

inline slice_role role_of_track(const folded_text& process, const folded_text& thread) {
  for (const track_rule& rule : track_rules) {
    if (process.matches(rule.process) && thread.matches(rule.thread)) return rule.role;
  }
  return slice_role::plain;
}

/// Python names an object by its place on the heap, "<built-in method view of Tensor object at 0x7f30>",
/// which differs from object to object and from run to run.
/// \param scratch Holds the result, if that is not `name`.
inline std::string_view without_addresses(std::string_view name, std::string& scratch) {
  constexpr std::string_view lead = " at 0x";
  if (name.find('>') == std::string_view::npos || name.find(lead) == std::string_view::npos) return name;
  scratch.clear();
  for (std::size_t at = 0; (at = name.find(lead)) != std::string_view::npos;) {
    const std::size_t end = name.find_first_not_of("0123456789abcdefABCDEF", at + lead.size());
    if (end == std::string_view::npos) break;
    scratch += name.substr(0, name[end] == '>' || name[end] == ',' || name[end] == ';' ? at : end);
    name.remove_prefix(end);
  }
  return scratch += name;
}

}  // namespace brickprof::inline v1::detail
