// One program from this file twice: once for the library, with `main`, and once header-only.

#include <cstdint>
#include <cstdio>

#include <brickprof/session.hpp>

namespace bp = brickprof;

using Profiler = bp::profiler<bp::inference::bricks, bp::clock::manual, bp::probe::allocations>;
inline constinit Profiler prof;

std::uint64_t id_of_another_session();
bp::profile record_and_stop(bp::session<Profiler>& session);

inline void record(std::uint64_t nanoseconds) {
  BRICKPROF_SCOPE(prof, "Qkv");
  BRICKPROF_ALLOCATED(prof, 100);
  prof.get<bp::clock::manual>().advance(nanoseconds);
}

#if BRICKPROF_COMPILED

int main() {
  bp::session session{prof, {.environment = false}};
  record(1000);
  const bp::profile before = bp::snapshot(prof);
  const std::uint64_t other = id_of_another_session();
  const bp::profile since = record_and_stop(session) - before;
  std::printf("sessions %d and %d, %s; %d ns and %d bytes since\n", static_cast<int>(session.id()),
              static_cast<int>(other), std::string{to_string(session.state())}.c_str(),
              static_cast<int>(since.find("Qkv")->total_ns), static_cast<int>(since.memory->allocated_bytes));
}

#else

std::uint64_t id_of_another_session() {
  return bp::session{prof, {.start = false, .environment = false}}.id();
}

bp::profile record_and_stop(bp::session<Profiler>& session) {
  record(234);
  return session.stop() ? session.history().at(0) : bp::profile{};
}

#endif
