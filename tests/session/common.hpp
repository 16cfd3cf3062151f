#pragma once
// The profilers of the tests of events, sessions and devices. They are few, as each takes seconds to compile.

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <memory>
#include <string>

#include <brickprof/format/perfetto.hpp>
#include <brickprof/policies/device/deferred.hpp>
#include <brickprof/session.hpp>

#if __has_include(<catch2/generators/catch_generators.hpp>)
#include <catch2/generators/catch_generators.hpp>
#endif

#include "core/common.hpp"
#include "policies/device/simulated.hpp"

namespace session_test {

using namespace core_test;

template <bp::device::resolve When>
using gpu = bp::device::deferred<simulated::timer, When, 4>;
using to_string = bp::sink::csv<bp::string_output>;

using stepped = manual_profiler<bp::storage::buffer<256>, to_string, gpu<bp::device::resolve::at_step>>;
using lone = manual_profiler<bp::threading::single, bp::storage::ring<64>, to_string,
                             gpu<bp::device::resolve::at_once>>;
using off = manual_profiler<bp::enabled<false>, gpu<bp::device::resolve::at_step>>;

/// A profiler with its sink's text.
template <class Profiler>
struct rig_of {
  std::string flushed;
  std::unique_ptr<Profiler> owner = std::make_unique<Profiler>();
  Profiler& prof = *owner;

  rig_of() { prof.template get<to_string>().output = bp::string_output{flushed}; }
};

/// One whose manual clock starts at 0.
template <class Profiler>
struct rig : rig_of<Profiler> {
  using rig_of<Profiler>::prof;
  bp::clock::manual& clock = prof.template get<bp::clock::manual>();

  /// Steps of one brick, each as long as its number.
  void steps(std::uint64_t first, std::uint64_t last) {
    for (std::uint64_t number = first; number <= last; ++number) {
      run(prof, a, number);
      BRICKPROF_STEP(prof);
    }
  }
};

/// One that does not depend on the environment of the tests.
template <class Profiler>
bp::session<Profiler, bp::format::perfetto> session_on(Profiler& prof, bp::session_options options) {
  options.environment = false;
  return {prof, std::move(options), {}};
}

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string::npos; }

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// A folder that is removed at the end.
class scratch {
 public:
  scratch() { REQUIRE(::mkdtemp(path_.data()) != nullptr); }
  scratch(const scratch&) = delete;
  ~scratch() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ifstream in{*this / name};
    return {std::istreambuf_iterator<char>{in}, {}};
  }

  [[nodiscard]] std::ptrdiff_t files() const {
    return std::distance(std::filesystem::directory_iterator{path_}, {});
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "brickprof-XXXXXX";
};

}  // namespace session_test
