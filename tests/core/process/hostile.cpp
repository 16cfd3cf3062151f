// Records awkward names and numbers under the environment's locale, and flushes them to where it is told.
// usage: process_hostile TEXT JSON CSV TRACE [fork]. It retries a failed flush once, into "retry.json".

#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <limits>
#include <locale>
#include <string>

#include <brickprof/report.hpp>

namespace bp = brickprof;
using namespace std::chrono_literals;

using text = bp::sink::text<bp::file<>>;
using json = bp::sink::json<bp::file<>>;
using csv = bp::sink::csv<bp::file<>>;
using trace = bp::sink::chrome<bp::file<>>;

constinit bp::profiler<bp::bricks<>, bp::clock::manual, bp::dynamic_names<64, 4 << 20>,
                       bp::storage::histogram, bp::storage::call_tree, bp::storage::by_tag<"phase">,
                       bp::storage::ring<256>, text, json, csv, trace>
    prof;

namespace {

void run(const std::string& name, std::uint64_t ns) {
  BRICKPROF_TAG(prof, "phase", name.substr(0, 40));
  BRICKPROF_SCOPE(prof, name, {.elements = 1'234'567, .bytes_in = 7, .bytes_out = 2});
  prof.get<bp::clock::manual>().advance(ns);
}

void record() {
  for (const std::string& name :
       {std::string{"quote\" back\\slash, comma"}, std::string{"nul\0 bell\a esc\x1b[2J\r\n", 20},
        std::string{"bad \xff\xc0\xed\xa0\x80 cut \xe2\x82"}, std::string{"=1+1"},
        std::string(1 << 20, 'm')}) {
    run(name, 1'234'500);
  }
  BRICKPROF_RECORD(prof, "empty copy", 0ns, bp::transfer(bp::transfer_direction::host_to_device, 0));
  BRICKPROF_RECORD(prof, "instant copy", 0ns, bp::transfer(bp::transfer_direction::device_to_host, 100));
  BRICKPROF_COUNTER(prof, "ratio", 0.5);
  BRICKPROF_COUNTER(prof, "ratio", std::numeric_limits<double>::quiet_NaN());
  BRICKPROF_METRIC(prof, "huge", std::numeric_limits<double>::max());
  BRICKPROF_METRIC(prof, "huge", std::numeric_limits<double>::max());
  BRICKPROF_METRIC(prof, "huge", std::numeric_limits<double>::lowest());
  BRICKPROF_STEP(prof, 3);
  BRICKPROF_SCOPE(prof, "stepped back");
  prof.get<bp::clock::manual>().set(0);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  std::locale::global(std::locale{""});
  std::printf("%.1f\n", 0.5);
  std::fflush(stdout);
  prof.get<text>().output.set_path(argv[1]);
  prof.get<json>().output.set_path(argv[2]);
  prof.get<csv>().output.set_path(argv[3]);
  prof.get<trace>().output.set_path(argv[4]);
  record();

  const pid_t child = argc > 5 ? fork() : -1;
  if (child == 0) run("child", 1);
  const bp::status flushed = prof.flush();
  if (child > 0) waitpid(child, nullptr, 0);
  if (flushed) return 0;
  std::fprintf(stderr, "%s\n", flushed.message());
  prof.get<json>().output.set_path("retry.json");
  return prof.flush() ? 1 : 3;
}
