#include <brickprof/detail/peaks/kernels.hpp>
#include <brickprof/detail/peaks/machine.hpp>
#include <brickprof/peaks.hpp>

#include "session/common.hpp"

namespace session_test::peaks_test {

namespace peaks = bp::detail::peaks;
using peaks::mebibyte;

/// Stands for a machine's /proc and /sys.
struct fake_system : scratch {
  std::string root = *this / "";

  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path{root + path}.parent_path());
    std::ofstream{root + path} << text << '\n';
  }

  [[nodiscard]] std::uint64_t room() const { return peaks::memory_room(root.c_str()); }
};

TEST_CASE("all five peaks are measured, however short the time") {
  const bp::machine_peaks found = bp::measure_peaks({.duration = -1s});
  CHECK(found.threads == peaks::processor_set::allowed().count);
  CHECK(found.gigaflops_per_second > 0);
  CHECK(found.gigabytes_per_second > 0);
  CHECK(found.all_gigaflops_per_second >= found.gigaflops_per_second);
  CHECK(found.all_gigabytes_per_second >= found.gigabytes_per_second);
}

#if defined(__x86_64__)
TEST_CASE("the kernels for older processors run, and count each lane") {
  CHECK(peaks::sse_arithmetic(10) == 560);
  if (__builtin_cpu_supports("avx")) CHECK(peaks::avx_arithmetic(10) == 1120);
  if (__builtin_cpu_supports("fma")) CHECK(peaks::widest_arithmetic()(10) >= 2240);
}
#endif

TEST_CASE_METHOD(fake_system, "the room for a buffer is the least that the machine and each group leave") {
  put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB");
  CHECK(room() == 8'192'000);

  SECTION("control groups, version 2") {
    put("proc/self/cgroup", "0::/pod/engine");
    put("sys/fs/cgroup/pod/engine/memory.max", "max");
    CHECK(room() == 8'192'000);
    put("sys/fs/cgroup/pod/memory.max", "5000");
    put("sys/fs/cgroup/pod/memory.current", "3000");
    put("sys/fs/cgroup/pod/memory.stat", "anon 2300\ninactive_file 500\nactive_file 200");
    CHECK(room() == 2700);
    put("sys/fs/cgroup/pod/memory.high", "2000");
    CHECK(room() == 0);
  }
  SECTION("version 1, in a container that sees its own group at the top") {
    put("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n0::/");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000");
    put("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000");
    CHECK(room() == 5000);
  }
}

TEST_CASE_METHOD(fake_system, "a buffer is well beyond all the caches, or there is none") {
  peaks::processor_set four{.count = 4, .ids = {0, 1, 2, 3}};
  for (int id = 0; id < 4; ++id) {
    const std::string caches = "sys/devices/system/cpu/cpu" + std::to_string(id) + "/cache/";
    put(caches + "index2/size", "1024K");
    put(caches + "index2/shared_cpu_list", std::to_string(id));
    put(caches + "index3/size", "98304K");
    put(caches + "index3/shared_cpu_list", id < 2 ? "0-1" : "2-3");
  }
  const peaks::cache_sizes caches{four, root.c_str()};
  CHECK(caches.of_one == 97 * mebibyte);
  CHECK(caches.of_all == 196 * mebibyte);
  CHECK(peaks::buffer_range{caches.of_all, 4, peaks::unlimited}.most == 784 * mebibyte);
  CHECK(peaks::buffer_range{8 * mebibyte, 4, 200 * mebibyte}.most == 150 * mebibyte);
  const peaks::buffer_range cramped{caches.of_all, 4, 500 * mebibyte};
  CHECK(cramped.most < cramped.least);
}

}  // namespace session_test::peaks_test
