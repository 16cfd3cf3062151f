// A profiler of the user's own type, with a session and `save`.

#include <brickprof/session.hpp>

namespace bp = brickprof;

using Bricks = bp::bricks<bp::brick<"Decode">, bp::brick<"Attention", "compute">>;
constinit bp::profiler<Bricks, bp::storage::histogram, bp::storage::call_tree, bp::storage::ring<4096>> prof;

int main() {
  const bp::session session{prof, {.output = "run.trace.json"}};
  for (int token = 0; token < 100; ++token) {
    {
      BRICKPROF_SCOPE(prof, "Decode");
      BRICKPROF_SCOPE(prof, "Attention");
    }
    BRICKPROF_STEP(prof);
  }
  return bp::save(bp::snapshot(prof), "run.html") ? 0 : 1;
}
