// With SINK defined, this lacks one header that the sink needs, and must stop at one message that names it.
#include <brickprof/brickprof.hpp>
#include <brickprof/flush.hpp>

namespace bp = brickprof;

#ifndef SINK
#define SINK text<>
#endif

int main() {
  bp::profiler<bp::bricks<>, bp::storage::ring<16>, bp::sink::SINK> prof;
  return prof.flush() ? 0 : 1;
}
