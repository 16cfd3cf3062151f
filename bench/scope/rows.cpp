#include "rows.hpp"

#include <array>
#include <chrono>
#include <mutex>
#include <string>
#include <unordered_map>

#include <brickprof/brickprof.hpp>

#ifdef TRACY_ENABLE
#include <tracy/Tracy.hpp>
#endif

namespace bp = brickprof;

struct two_bricks : bp::bricks<bp::brick<"Outer", "model">, bp::brick<"Inner", "math">> {};
template <bp::policy... Policies>
using profiler = bp::profiler<two_bricks, Policies...>;
using small_ring = bp::storage::ring<4096>;

// Not in an unnamed namespace, where the compiler could see that nothing ever switches them off.
constinit profiler<> totals;
constinit profiler<> same_type;
constinit profiler<> paused;
constinit profiler<small_ring> ring;
constinit profiler<bp::storage::histogram, small_ring> histogram;
constinit profiler<bp::storage::histogram, bp::storage::call_tree, bp::storage::ring<131072>> tree;
constinit profiler<bp::storage::no_totals, small_ring> timeline;
constinit profiler<bp::sample_steps<16>> sampled;

std::array<std::string_view, 64> node_names;
std::array<const char*, 8> op_names{"MUL_MAT", "ADD",      "RMS_NORM", "MUL",
                                    "ROPE",    "SOFT_MAX", "GET_ROWS", "SWIGLU"};

// A macro, because a scope must end after the barrier.
#define REPEAT(loops, ...)                \
  for (long at = 0; at < (loops); ++at) { \
    __VA_ARGS__;                          \
    __asm__ volatile("" ::: "memory");    \
  }
#define LOOP(...) [](long loops) { REPEAT(loops, __VA_ARGS__) }

namespace bench {
namespace {

/// What an engine's author writes in an afternoon.
class map_scope {
 public:
  explicit map_scope(const char* name) : name_(name) {}
  map_scope(const map_scope&) = delete;
  map_scope& operator=(const map_scope&) = delete;

  ~map_scope() {
    const auto elapsed = std::chrono::steady_clock::now() - start_;
    static std::mutex mutex;
    static std::unordered_map<std::string, std::chrono::nanoseconds> sums;
    const std::lock_guard lock{mutex};
    sums[name_] += elapsed;
  }

 private:
  std::string name_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

void read_clock_twice(long loops) {
  for (long at = 0; at < loops; ++at) {
    const std::uint64_t start = profiler<>::clock_type::now();
    __asm__ volatile("" ::: "memory");
    __asm__ volatile("" : : "r"(profiler<>::clock_type::now() - start));
  }
}

void go_on_to_next(long loops) {
  BRICKPROF_SCOPE_AS(op, totals, "Outer");
  REPEAT(loops, BRICKPROF_NEXT(op, "Outer"))
}

void use_resolved(long loops) {
  static const bp::resolved_name name = totals.resolve(node_names[0]);
  REPEAT(loops, BRICKPROF_SCOPE(totals, name))
}

void take_steps_of_100(long loops) {
  for (; loops >= 100; loops -= 100) {
    REPEAT(100, BRICKPROF_SCOPE(sampled, "Inner"))
    BRICKPROF_STEP(sampled);
  }
}

std::string_view node_name(long at) { return node_names[static_cast<std::size_t>(at) % node_names.size()]; }
const char* op_name(long at) { return op_names[static_cast<std::size_t>(at) % op_names.size()]; }

constexpr row all[]{
    {"empty", 0, 0, 0, LOOP()},
    {"floor", 0, 0, 0, read_clock_twice},
    {"paused", 0, 0.05, 0, LOOP(BRICKPROF_SCOPE(paused, "Inner"))},
    {"totals", 95, 1.05, 1.10, LOOP(BRICKPROF_SCOPE(totals, "Inner"))},
    {"ring", 130, 1.05, 1.20, LOOP(BRICKPROF_SCOPE(ring, "Inner"))},
    {"histogram", 165, 1.05, 1.40, LOOP(BRICKPROF_SCOPE(histogram, "Inner"))},
    {"tree", 215, 1.05, 1.60, LOOP(BRICKPROF_SCOPE(tree, "Inner"))},
    {"work", 155, 1.05, 1.25, LOOP(BRICKPROF_SCOPE(totals, "Inner", {.elements = at, .bytes_in = 4 * at}))},
    {"next", 100, 0.55, 0.72, go_on_to_next},
    {"name", 155, 1.05, 1.27, LOOP(BRICKPROF_SCOPE(totals, node_name(at)))},
    {"resolved", 105, 1.05, 1.10, use_resolved},
    {"tag", 135, 0, 0, LOOP(BRICKPROF_TAG(ring, "layer", at & 31))},
    {"engine_op", 480, 1.8, 2.6,
     LOOP(BRICKPROF_TAG(histogram, "layer", at & 31);
          BRICKPROF_SCOPE(histogram, bp::named(op_name(at), "ggml"),
                          {.elements = at, .bytes_in = 4 * at, .bytes_out = 2 * at, .flops = at}))},
    {"two_profilers", 225, 0, 0,
     LOOP(
         { BRICKPROF_SCOPE(totals, "Inner"); } { BRICKPROF_SCOPE(ring, "Inner"); })},
    {"two_of_one_type", 0, 0, 0,
     LOOP(
         { BRICKPROF_SCOPE(totals, "Inner"); } { BRICKPROF_SCOPE(same_type, "Inner"); })},
    {"recursion", 0, 0, 0, LOOP(BRICKPROF_SCOPE(totals, "Inner"); BRICKPROF_SCOPE(totals, "Inner"))},
    {"timeline", 60, 1.05, 1.05, LOOP(BRICKPROF_SCOPE(timeline, "Inner"))},
    {"sampled", 16, 0, 0.12, take_steps_of_100},
    {"mutex_and_map", 0, 0, 0, LOOP(const map_scope scope{"Inner"})},
#ifdef TRACY_ENABLE
    {"tracy", 0, 0, 0, LOOP(ZoneScopedN("Inner"))},
    {"tracy_name", 0, 0, 0, LOOP(ZoneScopedN("Inner"); ZoneName(node_name(at).data(), node_name(at).size()))},
#endif
};

}  // namespace

std::span<const row> rows() {
  static std::array<std::string, node_names.size()> texts;
  for (std::size_t at = 0; at < texts.size(); ++at)
    node_names[at] = texts[at] = std::string{"blk."}.append(std::to_string(10 + at)).append(".attn_q_matmul");
  paused.disable();
  return all;
}

}  // namespace bench
