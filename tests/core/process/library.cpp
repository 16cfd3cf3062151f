// Built twice, as two shared libraries.

#include "shared_profiler.hpp"

void LIBRARY_CALL(void (*inside)()) {
  BRICKPROF_SCOPE(prof, __func__);
  prof.get<bp::clock::manual>().advance(10);
  inside();
}
