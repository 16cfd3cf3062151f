#include <type_traits>

#include "common.hpp"

namespace probe_test::presets {

template <class Policy, class Bundle>
constexpr bool is_in = false;
template <class Policy, class... All>
constexpr bool is_in<Policy, bp::policies<All...>> = (std::same_as<Policy, All> || ...);

template <class Policy, class... Given>
constexpr bool holds = is_in<Policy, typename bp::profiler<list, Given...>::setup_type::all>;

namespace preset = bp::preset;
namespace probe = bp::probe;
static_assert(std::is_empty_v<bp::profiler<list, preset::off>>);
static_assert(holds<bp::storage::totals, preset::basic> && !holds<bp::storage::histogram, preset::basic>);
static_assert(holds<bp::storage::call_tree, preset::standard> && !holds<probe::cpu_time, preset::standard>);
static_assert(holds<bp::storage::histogram, preset::comprehensive> &&
              holds<probe::allocations, preset::comprehensive>);
static_assert(holds<probe::cpu_time, preset::verbose> && holds<probe::perf_events<>, preset::verbose>);
static_assert(holds<bp::storage::lean_totals, preset::embedded>);
static_assert(!is_in<probe::perf_events<>, verbose::setup_type::all>,
              "replaced by the one beside the preset");

template <int>
struct gauge {
  static constexpr bp::column columns[] = {bp::column{"gauge"}};
  static void read(std::uint64_t (& /*totals*/)[1]) noexcept {}
};
static_assert(
    holds<probe::metered<gauge<1>>, bp::policies<probe::metered<gauge<1>>>, probe::metered<gauge<2>>>);

TEST_CASE("without the probe, or compiled out, the macros evaluate nothing") {
  int evaluated = 0;
  const auto use = [&](auto& prof) {
    BRICKPROF_ALLOCATED(prof, ++evaluated);
    BRICKPROF_FREED(prof, ++evaluated);
    BRICKPROF_MEMORY_SNAPSHOT(prof, (++evaluated, "label"));
  };
  bp::profiler<list, preset::verbose, preset::off> off;
  bp::profiler<list, preset::embedded> without_probe;
  use(off);
  use(without_probe);
  BRICKPROF_SCOPE_AS(op, off, "A");
  BRICKPROF_ANNOTATE(op, bp::shape({++evaluated}, 4), bp::hit_rate{0.5});
  CHECK(evaluated == 0);
  use(*std::make_unique<verbose>());
  CHECK(evaluated == 3);
}

template <class Format>
std::string written(const bp::profile& result) {
  std::string text;
  bp::string_output out{text};
  REQUIRE(Format{}.write(result, out));
  return text;
}

TEST_CASE("probe columns are in text, JSON and CSV only when they were measured") {
  const auto prof = std::make_unique<verbose>();
  prof->time("A", [] {});
  const bp::profile before = bp::snapshot(*prof);
  {
    BRICKPROF_SCOPE_AS(op, *prof, "A");
    BRICKPROF_ALLOCATED(*prof, 8);
    BRICKPROF_ANNOTATE(op, bp::hit_rate{0.5});
  }
  const bp::profile after = bp::snapshot(*prof);
  for (const auto write : {written<bp::format::text>, written<bp::format::json>, written<bp::format::csv>}) {
    CHECK(has(write(before), "cpu_ns"));
    for (const char* name : {"allocated_bytes", "hit_rate"}) {
      CHECK_FALSE(has(write(before), name));
      CHECK(has(write(after), name));
    }
    CHECK_FALSE(has(write(after), "instructions"));
  }
  CHECK(has(written<bp::format::text>(before), "nothing reports them"));
  CHECK(has(written<bp::format::text>(after), "Allocates most"));
}

}  // namespace probe_test::presets
