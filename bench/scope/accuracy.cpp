// How far a short brick reads from the truth, which is its time in a loop with no scopes.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include <brickprof/brickprof.hpp>
#include <brickprof/collect/snapshot.hpp>

namespace {

namespace bp = brickprof;
using steady = bp::clock::steady;
constexpr int calls = 2000;

std::uint64_t carried = 3;

/// Each call depends on the one before, so that calls do not overlap when there is no scope between them.
[[gnu::noinline]] void kernel(std::uint64_t length) {
  std::uint64_t value = carried;
  for (; length > 0; --length) {
    value = value * value + length;
    __asm__ volatile("" : "+r"(value));
  }
  carried = value;
}

double bare_ns(std::uint64_t length) {
  const std::uint64_t start = steady::now();
  for (int call = 0; call < calls; ++call) kernel(length);
  return static_cast<double>(steady::now() - start) / calls;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

std::uint64_t length_for(double ns) {
  double fastest = 1e9;
  for (int round = 0; round < 20; ++round) fastest = std::min(fastest, bare_ns(1000));
  return std::max<std::uint64_t>(1, bp::amount{1000 * ns / fastest}.value);
}

template <bp::clock_policy Clock>
void measure(double ns) {
  const auto prof =
      std::make_unique<bp::profiler<bp::bricks<bp::brick<"Parent">, bp::brick<"Brick">>, Clock>>();
  const std::uint64_t length = length_for(ns);
  std::vector<double> as_read;
  std::vector<double> corrected;
  std::vector<double> of_parent;
  for (int round = 0; round < 101; ++round) {
    prof->reset();
    const double truth = bare_ns(length);
    {
      BRICKPROF_SCOPE(*prof, "Parent");
      for (int call = 0; call < calls; ++call) {
        BRICKPROF_SCOPE(*prof, "Brick");
        kernel(length);
      }
    }
    const bp::profile seen = bp::snapshot(*prof);
    const auto error = [&](double read) { return 100 * (read / truth - 1); };
    as_read.push_back(error(seen.find("Brick")->mean_ns()));
    corrected.push_back(error(seen.find("Brick")->mean_ns() - seen.overhead.value().inside_ns));
    of_parent.push_back(error(seen.find("Parent")->mean_ns() / calls));
  }
  std::printf("%-14s %5.0f ns %+9.1f%% %+9.1f%% %+9.1f%%\n", std::string{Clock::name}.c_str(), ns,
              median(as_read), median(corrected), median(of_parent));
}

}  // namespace

int main() {
  std::printf("%-14s %8s %10s %10s %10s\n", "clock", "brick", "as read", "corrected", "parent");
  for (const double ns : {20.0, 100.0, 1000.0}) {
#if BRICKPROF_HAS_CYCLES
    measure<bp::clock::cycles>(ns);
    measure<bp::clock::cycles_fenced>(ns);
#endif
    measure<steady>(ns);
  }
}
