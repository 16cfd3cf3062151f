// What threads cost: their memory, a streaming session's time while they are idle, a call from one that has
// no memory, and a scope while another thread records too.

#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include <brickprof/session.hpp>
#include <brickprof/session/detail/system_sampler.hpp>

#include "../support/ratios.hpp"

namespace bp = brickprof;
using namespace std::chrono_literals;

using plain = bp::profiler<bp::inference::bricks>;
constinit plain totals;
constinit plain refused;
constinit plain contended;
constinit bp::profiler<bp::inference::bricks, bp::threading::per_thread_up_front> up_front;

namespace {

/// 1,000 calls of all 23 bricks, inside one.
template <bp::profiler_like Profiler>
void record(Profiler& prof) {
  BRICKPROF_SCOPE(prof, "Step");
  for (std::size_t call = 1; call < 1000; ++call) {
    BRICKPROF_SCOPE(prof, bp::inference::bricks::id_at(call % bp::inference::bricks::size));
  }
}

/// Calls `measure` while 128 threads, which have each called `work`, are idle.
template <std::invocable Work, std::invocable Measure>
double with_idle_threads(Work work, Measure measure) {
  constexpr int count = 128;
  std::latch ready{count};
  std::latch measured{1};
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int started = 0; started < count; ++started) {
    threads.emplace_back([&] {
      work();
      ready.count_down();
      measured.wait();
    });
  }
  ready.wait();
  const double result = measure();
  measured.count_down();
  return result;
}

void show(const char* what, double value, double limit) {
  std::printf("%-62s %8.2f", what, value);
  limit == 0 ? std::puts("") : std::printf(" %7.2f %s\n", limit, value <= limit ? "ok" : "MISSED");
}

template <bp::profiler_like Profiler>
void show_memory(const char* what, Profiler& prof, double limit) {
  const auto each = [] { return static_cast<double>(bp::detail::resident_bytes().value_or(0)) / 128 / 1024; };
  const double without = with_idle_threads([] {}, each);
  show(what, with_idle_threads([&] { record(prof); }, each) - without, limit);
}

void show_idle_session() {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("brickprof-" + std::to_string(getpid()) + ".trace.json");
  {
    const auto prof =
        std::make_unique<bp::profiler<bp::inference::bricks, bp::storage::histogram, bp::storage::call_tree,
                                      bp::storage::by_tag<"phase", "layer">, bp::storage::ring<131072>,
                                      bp::sink::csv<bp::file<"/dev/null">>>>();
    const bp::session session{*prof, {.output = path, .environment = false}};
    const auto percent_of_core = [] {
      std::this_thread::sleep_for(1s);
      const std::clock_t start = std::clock();
      std::this_thread::sleep_for(4s);
      return 100 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / 4;
    };
    show("% of a core that a streaming session takes, 128 threads idle",
         with_idle_threads([&] { record(*prof); }, percent_of_core), 1);
  }
  std::filesystem::remove(path);
}

template <std::invocable Body>
double ns_each(Body body) {
  constexpr int calls = 2'000'000;
  const std::uint64_t start = bp::clock::thread_cpu::now();
  for (int call = 0; call < calls; ++call) body();
  return static_cast<double>(bp::clock::thread_cpu::now() - start) / calls;
}

void show_refusal() {
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit no_room{0, before.rlim_max};
  setrlimit(RLIMIT_AS, &no_room);
  const double ns = ns_each([] { BRICKPROF_SCOPE(refused, "RmsNorm"); });
  setrlimit(RLIMIT_AS, &before);
  show("a scope on a thread without memory, over the floor", ns / ns_each(bench::read_clock_twice), 0);
}

}  // namespace

int main(int argc, char** argv) {
  show_memory("KB for a thread after 1,000 calls: totals", totals, 32);
  show_memory("the same: global", bp::global, 128);
  show_memory("the same: totals, per_thread_up_front", up_front, 0);
  show_idle_session();
  std::jthread{show_refusal}.join();

  const auto scope = [] {
    BRICKPROF_SCOPE(contended, "RmsNorm");
    bench::barrier();
  };
  bench::add({"one thread", 0, "one thread"}, scope);
  bench::add({"two threads at once, each", 1.10, "one thread"}, scope)->Threads(2);
  return bench::run(argc, argv);
}
