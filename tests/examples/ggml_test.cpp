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
