// The manual's snippets on listing bricks, recording and reading results.

#include <chrono>
#include <cstdio>
#include <string>

// [bricks]
#include <brickprof/brickprof.hpp>
namespace bp = brickprof;

using Bricks = bp::bricks<bp::brick<"RmsNorm", "norm">,                     // Name, category,
                          bp::brick<"QkvProjection", "attention", "Qkv">>;  // aliases...
inline constexpr Bricks::id qkv = Bricks::id_of("Qkv");                     // A typo does not compile.
// [bricks]

#include <brickprof/collect/snapshot.hpp>
#include <brickprof/profile/summary.hpp>

// [enum]
enum class Op { add = 10, matmul = 500 };
using Ops = bp::bricks<bp::enum_brick<Op::add, "Add", "math">, bp::enum_brick<Op::matmul, "MatMul", "math">>;
static_assert(Ops::id_of("MatMul") == Op::matmul);
// [enum]

// [bundle]
using Timeline = bp::policies<bp::storage::histogram, bp::storage::ring<1024>>;
using Profiler = bp::profiler<Bricks, Timeline, bp::storage::by_tag<"phase">,
                              bp::storage::ring<65536>>;  // Replaces the bundle's ring.
inline constinit Profiler prof;
// [bundle]

namespace {

void names(const std::string& node_name) {
  // [names]
  BRICKPROF_SCOPE(prof, qkv, {.elements = 4096});           // An id.
  BRICKPROF_SCOPE(prof, "RmsNorm");                         // Listed: becomes the id at compile time.
  BRICKPROF_SCOPE(prof, "Tokenize");                        // Not listed: hashed at compile time.
  BRICKPROF_SCOPE(prof, node_name);                         // Looked up at run time.
  BRICKPROF_SCOPE(prof, bp::named(node_name, "operator"));  // The same, with a category.
  // [names]
}

void resolved(const std::string& node_name) {
  // [resolve]
  const bp::resolved_name name = prof.resolve(bp::named(node_name, "operator"));  // Keep it in the node.
  BRICKPROF_SCOPE(prof, name);
  // [resolve]
}

bool timers() {
  using namespace std::chrono_literals;
  // [timers]
  auto timer = prof.scope("Compress");
  const std::size_t packed = 1000;
  const std::chrono::nanoseconds took = timer.stop({.bytes_in = 4000, .bytes_out = packed});

  const int token = prof.time("Sample", [] { return 42; });

  BRICKPROF_RECORD(prof, "Zstd", 120us, {.bytes_in = 4000, .bytes_out = packed});
  BRICKPROF_BOTTLENECK(prof, qkv, bp::bottleneck::memory);
  // [timers]
  return took >= 0ns && token == 42;
}

}  // namespace

int main() {
  BRICKPROF_TAG(prof, "phase", "decode");
  names("Qkv_proj");
  names("Out_proj");
  resolved("Out_proj");

  // [results]
  const bp::profile result = bp::snapshot(prof);
  if (const bp::brick_stats* brick = result.find("Qkv")) {  // Null if it never ran.
    std::printf("%s: %g calls, p99 %g ns\n", brick->name.c_str(), static_cast<double>(brick->count),
                brick->quantile_ns(0.99).value_or(0));
  }
  for (const bp::tag_group& phase : bp::by_tag(result, "phase")) {
    std::printf("phase %s: %zu bricks\n", phase.tags.at("phase").c_str(), phase.bricks.size());
  }
  // [results]

  prof.record("Late", std::chrono::seconds{1});
  // [interval]
  const bp::profile interval = bp::snapshot(prof, {.events = false}) - result;
  // [interval]
  std::printf("%zu since\n", interval.bricks.size());
  return timers() ? 0 : 1;
}
