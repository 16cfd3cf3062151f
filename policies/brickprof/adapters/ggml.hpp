#pragma once
/// \file
/// Profiles any ggml graph, and so any llama.cpp model, through the scheduler's eval callback.
/// It needs ggml's own headers and library.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <brickprof/macros.hpp>

#include <ggml.h>

namespace brickprof::inline v1 {

namespace detail {

/// The layer in a name such as "blk.3.attn_q.weight", "Qcur-3 (view)" or "cache_k_l3". Where a name has
/// several of those marks, they count in that order.
inline std::optional<std::uint32_t> ggml_layer_in(std::string_view name) noexcept {
  std::optional<std::uint32_t> after_dash;
  std::optional<std::uint32_t> after_l;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] < '0' || name[at] > '9') continue;
    const std::string_view before = name.substr(0, at);
    std::uint32_t layer = 0;
    const auto parse = [&] {
      return std::from_chars(name.data() + at, name.data() + name.size(), layer).ec == std::errc{};
    };
    if (before.ends_with("blk.") && parse()) return layer;
    if (!after_dash && before.ends_with('-') && parse()) after_dash = layer;
    if (!after_l && before.ends_with("_l") && parse()) after_l = layer;
  }
  return after_dash ? after_dash : after_l;
}

/// `ggml_nbytes`, without its three calls for a tensor of floats, which most are.
inline std::size_t ggml_bytes(const ggml_tensor& tensor) noexcept {
  const auto last = [&](int axis) { return static_cast<std::size_t>(tensor.ne[axis] - 1) * tensor.nb[axis]; };
  const bool empty = tensor.ne[0] * tensor.ne[1] * tensor.ne[2] * tensor.ne[3] == 0;
  if (tensor.type != GGML_TYPE_F32 || empty) return ggml_nbytes(&tensor);
  return sizeof(float) + last(0) + last(1) + last(2) + last(3);
}

inline std::int64_t ggml_flops(const ggml_tensor& node) noexcept {
  switch (node.op) {
    case GGML_OP_MUL_MAT:
    case GGML_OP_MUL_MAT_ID: return 2 * node.src[0]->ne[0] * ggml_nelements(&node);
    case GGML_OP_FLASH_ATTN_EXT:  // Queries by keys, then weights by values, over the whole padded cache.
      return 2 * node.src[1]->ne[1] * (ggml_nelements(node.src[0]) + ggml_nelements(&node));
    case GGML_OP_ADD:
    case GGML_OP_SUB:
    case GGML_OP_MUL:
    case GGML_OP_DIV:
    case GGML_OP_SCALE: return ggml_nelements(&node);
    default: return 0;  // Any count would be a convention, not a fact.
  }
}

/// An op that picks rows touches only those rows of its table.
inline work ggml_work(const ggml_tensor& node) noexcept {
  const auto rows_of = [](const ggml_tensor& table, std::int64_t rows) {
    return ggml_row_size(table.type, table.ne[0]) * static_cast<std::size_t>(rows);
  };
  if (node.op == GGML_OP_GET_ROWS)
    return {ggml_nelements(&node), rows_of(*node.src[0], ggml_nrows(&node)), ggml_bytes(node)};
  if (node.op == GGML_OP_SET_ROWS) {
    return {ggml_nelements(node.src[0]), ggml_bytes(*node.src[0]), rows_of(node, ggml_nrows(node.src[0]))};
  }
  std::size_t read = 0;
  for (const ggml_tensor* source : node.src) read += source != nullptr ? ggml_bytes(*source) : 0;
  if (node.op == GGML_OP_MUL_MAT_ID && ggml_nelements(node.src[2]) < node.src[0]->ne[2]) {
    const std::int64_t idle_experts = node.src[0]->ne[2] - ggml_nelements(node.src[2]);
    read -= rows_of(*node.src[0], idle_experts * node.src[0]->ne[1]);
  }
  return {ggml_nelements(&node), read, ggml_bytes(node), ggml_flops(node)};
}

}  // namespace detail

namespace adapters {

/// Whether a node does any work. Views only relabel memory.
[[nodiscard]] inline bool ggml_computes(const ggml_tensor& node) noexcept {
  return node.op != GGML_OP_NONE && node.op != GGML_OP_VIEW && node.op != GGML_OP_RESHAPE &&
         node.op != GGML_OP_PERMUTE && node.op != GGML_OP_TRANSPOSE && !ggml_is_empty(&node);
}

/// Records each node that computes as a brick named for its op ("MUL_MAT"), with its bytes and flops and a
/// "layer" tag. Use one for each llama.cpp context.
///
/// ggml runs each observed node as a graph of its own and waits for it, which costs more than the recording
/// does. While the profiler is off, and in the steps that `sample_steps` leaves out, nothing is observed; the
/// ops' counts are then estimates too.
template <profiler_like Profiler>
class ggml_observer {
 public:
  explicit ggml_observer(Profiler& profiler) noexcept : profiler_(profiler) {}

  /// A `ggml_backend_sched_eval_callback` whose user data is a pointer to the observer.
  static bool callback(ggml_tensor* node, bool ask, void* observer) noexcept {
    auto& self = *static_cast<ggml_observer*>(observer);
    self.running_.reset();
    if (!ask) return true;  // False would cancel the graph.
    if (!self.profiler_.times_this_step() || !ggml_computes(*node)) return false;
    self.follow_layer(*node);
    const resolved_name op = self.name_of(*node);
    self.profiler_.estimate_calls(op);
    self.running_.emplace(self.profiler_, op, *node, self.layer_);
    return true;
  }

 private:
  static constexpr std::size_t op_room = 256;
  struct known_op {
    const char* text = nullptr;
    resolved_name name;
  };

  struct running_node {
    typename Profiler::tag_type layer_tag;
    typename Profiler::scope_type timer;

    running_node(Profiler& profiler, resolved_name op, const ggml_tensor& node,
                 std::optional<std::uint32_t> layer) noexcept
        : layer_tag(layer ? profiler.tag("layer", *layer) : typename Profiler::tag_type{}),
          timer(profiler.scope(op, detail::ggml_work(node))) {}
  };

  // ggml's descriptions are literals, so their addresses tell them apart.
  resolved_name name_of(const ggml_tensor& node) noexcept {
    const char* const text = ggml_op_desc(&node);
    known_op& known =
        ops_[detail::first_bucket<op_room>(detail::mix(0, reinterpret_cast<std::uintptr_t>(text)))];
    if (known.text != text) known = {text, profiler_.resolve(named{text, "ggml"})};
    return known.name;
  }

  // A node that llama.cpp left unnamed is in the layer of its inputs, or else of the node before it.
  void follow_layer(const ggml_tensor& node) noexcept {
    const std::string_view name = detail::view_of(node.name);
    if (!name.empty() && !name.starts_with("node_") && !name.starts_with(' ')) {
      layer_ = detail::ggml_layer_in(name);
      return;
    }
    for (const ggml_tensor* source : node.src) {
      if (source == nullptr) continue;
      const auto layer = detail::ggml_layer_in(detail::view_of(source->name));
      if (layer && (!layer_ || *layer > *layer_)) layer_ = layer;
    }
  }

  Profiler& profiler_;
  known_op ops_[op_room];
  std::optional<std::uint32_t> layer_;
  std::optional<running_node> running_;
};

}  // namespace adapters
}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
