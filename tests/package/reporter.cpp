// A user's program that holds a session, saves, and reads what the analysis says.

#include <cstdio>

#include <brickprof/session.hpp>

#if defined(RANGE_V3_VERSION) || defined(RANGES_V3_DETAIL_CONFIG_HPP)
#error "with the library, no header includes range-v3"
#endif

namespace bp = brickprof;

constinit bp::profiler<bp::inference::bricks, bp::clock::manual, bp::storage::ring<64>> prof;

int main() {
  bp::session session{prof, {.output = "run.trace.json", .environment = false}};
  {
    BRICKPROF_SCOPE(prof, "Qkv");
    prof.get<bp::clock::manual>().advance(1'250'000);
  }
  if (!session.stop()) return 1;
  const bp::profile result = session.history().at(0);
  std::printf("%s\n", bp::analyze(result).verdict.evidence.c_str());
  return bp::save(result, "run.json") ? 0 : 1;
}
