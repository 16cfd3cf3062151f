#include <brickprof/adapters/ggml.hpp>

#include "support/catch.hpp"

TEST_CASE("a tensor's name gives its layer") {
  using brickprof::detail::ggml_layer_in;
  CHECK(ggml_layer_in("blk.3.attn_q.weight") == 3U);
  CHECK(ggml_layer_in("Qcur-12 (view)") == 12U);
  CHECK(ggml_layer_in("cache_k_l3") == 3U);
  CHECK(ggml_layer_in("q_l2_norm-7") == 7U);
  CHECK(ggml_layer_in("lora-1 blk.5.ffn_up") == 5U);
  CHECK_FALSE(ggml_layer_in("result_norm"));
  CHECK_FALSE(ggml_layer_in("node_12"));
  CHECK_FALSE(ggml_layer_in("id-99999999999"));
}

TEST_CASE("a tensor that is renamed has its new layer") {
  brickprof::detail::ggml_layers layers;
  ggml_tensor tensor{};
  CHECK_FALSE(layers.of(tensor));
  CHECK(layers.of(*ggml_set_name(&tensor, "a name that fills most of the room that a name has, norm-1")) ==
        1U);
  CHECK(layers.of(*ggml_set_name(&tensor, "a name that fills most of the room that a name has, norm-2")) ==
        2U);
  CHECK_FALSE(layers.of(*ggml_set_name(&tensor, "result_norm")));
}

TEST_CASE("a node's bytes are those that ggml gives, with a gap among its sources too") {
  ggml_context* const context = ggml_init({1U << 20U, nullptr, true});
  ggml_tensor* const node = ggml_new_tensor_1d(context, GGML_TYPE_F32, 8);
  node->src[0] = node;
  for (const ggml_type type : {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_Q8_0}) {
    ggml_tensor* const whole = ggml_new_tensor_4d(context, type, 64, 3, 5, 2);
    for (ggml_tensor* source :
         {whole, ggml_permute(context, whole, 0, 2, 1, 3),
          ggml_view_2d(context, whole, 32, 2, whole->nb[1], 0), ggml_new_tensor_2d(context, type, 64, 0)}) {
      node->src[GGML_MAX_SRC - 1] = source;
      CHECK(brickprof::detail::ggml_work(*node).bytes_in.value == 32 + ggml_nbytes(source));
    }
  }
  ggml_free(context);
}
