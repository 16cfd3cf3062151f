#include <sys/wait.h>
#include <unistd.h>

#include "types.hpp"

namespace core_test::forking {

/// Whether `child` returned true in a forked process, in less than a generous time.
bool in_child(std::invocable auto child) {
  const pid_t process = fork();
  if (process == 0) {
    alarm(60);
    _exit(child() ? 0 : 1);
  }
  int how = -1;
  return waitpid(process, &how, 0) == process && how == 0;
}

TEMPLATE_TEST_CASE("a child forked while threads record neither hangs nor repeats its parent", "", full,
                   shared) {
  const auto prof = std::make_unique<TestType>();
  std::uint64_t forks = 0;
  {
    // They do not allocate: a sanitizer's own allocator may be left locked by a fork.
    const crowd writers{2, [&](std::size_t) { run(*prof, "Parent", 0); }};
    for (; forks < (sanitized ? 10 : 60); ++forks) {
      auto across = prof->scope(c);
      const bool starts_empty = forks % 2 == 0;
      CHECK(in_child([&] {
        across.close();
        if (starts_empty && !bp::snapshot(*prof).bricks.empty()) return false;
        run(*prof, "Child", 5);
        const bp::profile result = bp::snapshot(*prof);
        return result.bricks.size() == 1 && stats(result, "Child").total_ns == 5 &&
               result.threads.size() == 1 && result.timeline.events.size() == 1 &&
               result.processes.at(0).id == static_cast<std::uint32_t>(getpid());
      }));
    }
  }
  const bp::profile result = bp::snapshot(*prof);
  CHECK(stats(result, "C").count == forks);
  CHECK(result.find("Child") == nullptr);
}

TEST_CASE("a grandchild starts empty too") {
  full prof;
  run(prof, a, 1);
  CHECK(in_child([&] {
    run(prof, b, 1);
    return in_child([&] { return bp::snapshot(prof).bricks.empty(); }) && bp::snapshot(prof).self_ns() == 1;
  }));
}

}  // namespace core_test::forking
