#include "shared_profiler.hpp"

extern "C" [[gnu::visibility("default")]] void call_plugin() {
  BRICKPROF_TAG(prof, "a key in the plugin", "a value in the plugin");
  BRICKPROF_SCOPE(prof, "A literal in the plugin");
  BRICKPROF_SCOPE(prof, "RmsNorm");
  prof.get<bp::clock::manual>().advance(100);
}
