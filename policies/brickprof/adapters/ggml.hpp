#pragma once
/// \file
/// Profiles any ggml graph, and so any llama.cpp model, through the scheduler's eval callback.
/// It needs ggml's own headers and library.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <brickprof/cell.hpp>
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

/// Whether `bytes` begins with those of `other`. Compilers call `memcmp` for so many, or keep a loop.
template <word_row Words>
BRICKPROF_DETAIL_INLINE bool same_words(const void* bytes, const Words& other) noexcept {
  const auto word = [](const void* from, std::size_t at) {
    std::uint64_t value = 0;
    std::memcpy(&value, static_cast<const char*>(from) + at * sizeof(value), sizeof(value));
    return value;
  };
  return [&]<std::size_t... At>(std::index_sequence<At...> /*all*/) __attribute__((always_inline)) {
    return ((word(bytes, At) ^ word(&other, At)) | ...) == 0;
  }(std::make_index_sequence<sizeof(Words) / sizeof(std::uint64_t)>{});
}

/// Remembers `ggml_layer_in` for tensors whose names stay the same, as they do from token to token.
class ggml_layers {
 public:
  std::optional<std::uint32_t> of(const ggml_tensor& tensor) noexcept {
    // A graph's tensors lie in a row, so this keeps them apart where a hash would not.
    entry& known = entries_[reinterpret_cast<std::uintptr_t>(&tensor) / sizeof(tensor) % room];
    if (!same_words(tensor.name, known.name)) learn(known, tensor);
    return known.layer;
  }

 private:
  static constexpr std::size_t room = 512;
  struct entry {
    char name[GGML_MAX_NAME] = {};
    std::optional<std::uint32_t> layer;
  };

  BRICKPROF_DETAIL_OUTLINE static void learn(entry& known, const ggml_tensor& tensor) noexcept {
    std::memcpy(known.name, tensor.name, sizeof(known.name));
    known.layer = ggml_layer_in(view_of(tensor.name));
  }

  entry entries_[room];
};

/// `ggml_nelements`, without the call.
inline std::int64_t ggml_elements(const ggml_tensor& tensor) noexcept {
  return tensor.ne[0] * tensor.ne[1] * tensor.ne[2] * tensor.ne[3];
}

/// `ggml_nbytes`, without its three calls for a tensor of floats or halves, which most are.
BRICKPROF_DETAIL_INLINE std::size_t ggml_bytes(const ggml_tensor& tensor) noexcept {
  const std::int64_t last[]{tensor.ne[0] - 1, tensor.ne[1] - 1, tensor.ne[2] - 1, tensor.ne[3] - 1};
  const bool empty = (last[0] | last[1] | last[2] | last[3]) < 0;
  if (empty || (tensor.type != GGML_TYPE_F32 && tensor.type != GGML_TYPE_F16)) return ggml_nbytes(&tensor);
  const auto offset = [&](int axis) { return static_cast<std::size_t>(last[axis]) * tensor.nb[axis]; };
  return offset(0) + offset(1) + offset(2) + offset(3) + (tensor.type == GGML_TYPE_F32 ? 4 : 2);
}

/// A node's sources up to the last that is set. There may be gaps, but few nodes have more than two.
inline std::span<ggml_tensor* const> ggml_sources(const ggml_tensor& node) noexcept {
  constexpr const ggml_tensor* none[GGML_MAX_SRC - 2]{};
  return {node.src, same_words(static_cast<const void*>(node.src + 2), none) ? 2 : std::size_t{GGML_MAX_SRC}};
}

inline std::int64_t ggml_flops(const ggml_tensor& node) noexcept {
  switch (node.op) {
    case GGML_OP_MUL_MAT:
    case GGML_OP_MUL_MAT_ID: return 2 * node.src[0]->ne[0] * ggml_elements(node);
    case GGML_OP_FLASH_ATTN_EXT:  // Queries by keys, then weights by values, over the whole padded cache.
      return 2 * node.src[1]->ne[1] * (ggml_elements(*node.src[0]) + ggml_elements(node));
    case GGML_OP_ADD:
    case GGML_OP_SUB:
    case GGML_OP_MUL:
    case GGML_OP_DIV:
    case GGML_OP_SCALE: return ggml_elements(node);
    default: return 0;  // Any count would be a convention, not a fact.
  }
}

/// An op that picks rows touches only those rows of its table.
BRICKPROF_DETAIL_INLINE work ggml_work(const ggml_tensor& node) noexcept {
  const auto rows_of = [](const ggml_tensor& table, std::int64_t rows) {
    return ggml_row_size(table.type, table.ne[0]) * static_cast<std::size_t>(rows);
  };
  if (node.op == GGML_OP_GET_ROWS)
    return {ggml_elements(node), rows_of(*node.src[0], ggml_nrows(&node)), ggml_bytes(node)};
  if (node.op == GGML_OP_SET_ROWS) {
    return {ggml_elements(*node.src[0]), ggml_bytes(*node.src[0]), rows_of(node, ggml_nrows(node.src[0]))};
  }
  std::size_t read = 0;
  for (const ggml_tensor* source : ggml_sources(node)) read += source != nullptr ? ggml_bytes(*source) : 0;
  if (node.op == GGML_OP_MUL_MAT_ID && ggml_elements(*node.src[2]) < node.src[0]->ne[2]) {
    const std::int64_t idle_experts = node.src[0]->ne[2] - ggml_elements(*node.src[2]);
    read -= rows_of(*node.src[0], idle_experts * node.src[0]->ne[1]);
  }
  return {ggml_elements(node), read, ggml_bytes(node), ggml_flops(node)};
}

}  // namespace detail

namespace adapters {

/// Whether a node does any work. Views only relabel memory.
[[nodiscard]] inline bool ggml_computes(const ggml_tensor& node) noexcept {
  return node.op != GGML_OP_NONE && node.op != GGML_OP_VIEW && node.op != GGML_OP_RESHAPE &&
         node.op != GGML_OP_PERMUTE && node.op != GGML_OP_TRANSPOSE && detail::ggml_elements(node) != 0;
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
    if (self.running_) return self.end(*node, ask);
    return self.answer(*node, ask);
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

  BRICKPROF_DETAIL_INLINE bool answer(const ggml_tensor& node, bool ask) noexcept {
    if (!ask) return true;  // False would cancel the graph.
    return profiler_.times_this_step() && ggml_computes(node) && begin(node);
  }

  // Both are apart from `callback`, so that a node which is not observed saves no registers.
  BRICKPROF_DETAIL_OUTLINE bool begin(const ggml_tensor& node) noexcept {
    follow_layer(node);
    const resolved_name op = name_of(node);
    profiler_.estimate_calls(op);
    running_.emplace(profiler_, op, node, layer_);
    return true;
  }

  BRICKPROF_DETAIL_OUTLINE bool end(const ggml_tensor& node, bool ask) noexcept {
    running_.reset();
    return answer(node, ask);  // It asks again if the node's graph has failed.
  }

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
    if (node.name[0] != '\0' && node.name[0] != ' ' && std::memcmp(node.name, "node_", 5) != 0) {
      layer_ = layers_.of(node);
      return;
    }
    for (const ggml_tensor* source : detail::ggml_sources(node)) {
      if (source == nullptr) continue;
      const auto layer = layers_.of(*source);
      if (layer && (!layer_ || *layer > *layer_)) layer_ = layer;
    }
  }

  Profiler& profiler_;
  std::optional<running_node> running_;
  std::optional<std::uint32_t> layer_;
  known_op ops_[op_room];
  detail::ggml_layers layers_;
};

}  // namespace adapters
}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
