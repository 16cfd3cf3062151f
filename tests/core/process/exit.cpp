// Scopes before main, in static, thread-local and key destructors, and in a thread that outlives main.

#include <pthread.h>

#include <atomic>
#include <thread>

#include <brickprof/brickprof.hpp>

#include "expect.hpp"

namespace bp = brickprof;
using profiler = bp::profiler<bp::bricks<>, bp::clock::manual, bp::storage::call_tree, bp::storage::ring<64>>;
extern constinit profiler prof;

namespace {

std::atomic<std::uint64_t> detached_calls = 0;

void run(const char* name, std::uint64_t ns) {
  BRICKPROF_SCOPE(prof, name);
  prof.get<bp::clock::manual>().advance(ns);
}

// Made before the profiler's own definition, so it is destroyed after the profiler.
const struct first_and_last {
  first_and_last() { run("before main", 1); }
  ~first_and_last() {
    run("after main", 2);
    for (const std::uint64_t seen = detached_calls; detached_calls < seen + 1000;) std::this_thread::yield();
    expect_brick(prof, "before main", 1, 1);
    expect_brick(prof, "after main", 1, 2);
    expect_brick(prof, "thread-local destructor", 41, 41 * std::uint64_t{4});
    expect_brick(prof, "key destructor", 40, 40 * std::uint64_t{8});
    std::puts("all scopes were counted");
  }
} outermost;

struct records_when_destroyed {
  ~records_when_destroyed() { run("thread-local destructor", 4); }
};

void arm_thread_local() { [[maybe_unused]] thread_local const records_when_destroyed armed; }

}  // namespace

constinit profiler prof;

int main() {
  // Made after the profiler's key, so it runs when the thread has already given its shard back.
  pthread_key_t key{};
  pthread_key_create(&key, [](void* /*value*/) { run("key destructor", 8); });
  for (int thread = 0; thread < 40; ++thread) {
    std::thread{[&] {
      arm_thread_local();
      pthread_setspecific(key, &key);
      if (thread % 2 == 0) run("body", 0);
    }}.join();
  }
  arm_thread_local();
  std::thread{[] {
    for (;; ++detached_calls) run("detached", 0);
  }}.detach();
}
