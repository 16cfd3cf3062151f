// What a session adds to a step, what a sample and a device scope cost, and whether streaming grows.

#include <cstdio>
#include <filesystem>
#include <string>

#include <brickprof/policies/device/deferred.hpp>
#include <brickprof/session.hpp>
#include <brickprof/session/detail/system_sampler.hpp>

#include "../support/ratios.hpp"

namespace {

namespace bp = brickprof;
using namespace std::chrono_literals;

/// A device that costs nothing, so that the policy's own cost shows.
struct free_timer {
  static constexpr std::string_view name = "no device";
  using queue = int;
  using marks = int;
  static bp::status begin(queue /*on*/, marks& /*op*/) noexcept { return {}; }
  static bp::status end(queue /*on*/, marks& /*op*/) noexcept { return {}; }
  static bool finished(const marks& /*op*/) noexcept { return true; }
  static bp::status read(const marks& /*op*/, bp::device_times& /*times*/) noexcept { return {}; }
  static void release(marks& /*op*/) noexcept {}
};

using Profiler = bp::profiler<bp::inference::bricks, bp::storage::buffer<65536>,
                              bp::sink::csv<bp::file<"/dev/null">>, bp::device::deferred<free_timer>>;
constinit Profiler alone;
constinit Profiler watched;

// Whoever has seen a million events has touched all the memory that streaming needs.
void stream_for_long() {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("brickprof-" + std::to_string(getpid()) + ".trace.json");
  bp::session session{watched, {.output = path, .stream_interval = 1ns, .environment = false}};
  std::uint64_t early = 0;
  for (int batch = 1; batch <= 500; ++batch) {
    for (int count = 0; count < 10'000; ++count) {
      BRICKPROF_SCOPE(watched, "RmsNorm");
    }
    session.poll();
    if (batch == 100) early = bp::detail::resident_bytes().value_or(0);
  }
  std::printf("resident bytes after streaming 5 million events, to those after 1 million: %.3f (%s)\n",
              static_cast<double>(bp::detail::resident_bytes().value_or(0)) / static_cast<double>(early),
              session.failure().message());
  std::filesystem::remove(path);
}

}  // namespace

int main(int argc, char** argv) {
  stream_for_long();
  const bp::session session{watched, {.environment = false}};
  bench::add_floor();
  bench::add({"step, with a device policy"}, [] { BRICKPROF_STEP(alone); });
  bench::add({"step in a session"}, [] { BRICKPROF_STEP(watched); });
  bench::add({"device scope, less the device's API"}, [] { BRICKPROF_DEVICE_SCOPE(alone, "RmsNorm", 0); });
  bp::detail::profiler_subject<Profiler> subject{alone};
  bench::add({"system sample"},
             [&subject, sampler = bp::detail::system_sampler{}]() mutable { sampler.sample(subject); });
  return bench::run(argc, argv);
}
