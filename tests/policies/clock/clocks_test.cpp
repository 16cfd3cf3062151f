#include <cstdint>
#include <random>

#include <brickprof/brickprof.hpp>
#include <brickprof/conformance/clock.hpp>

#include "support/catch.hpp"

namespace clocks_test {

namespace bp = brickprof;
using bp::clock::counts;

std::uint64_t elapsed = 0;
std::uint32_t frequency = 0;

// The bits above a narrow timer's are not its own.
std::uint32_t up_24() { return static_cast<std::uint32_t>(elapsed & 0xFFFFFFU) | 0x5A000000U; }
std::uint16_t down_16() { return static_cast<std::uint16_t>(~elapsed); }
std::uint32_t up_32() { return static_cast<std::uint32_t>(elapsed); }

template <class Clock>
void check_wraps(std::uint64_t longest_gap) {
  elapsed = longest_gap - 3;
  Clock clock;
  const auto first = clock.now();
  const std::uint64_t start = elapsed;
  for (const std::uint64_t gap :
       {std::uint64_t{0}, std::uint64_t{1}, longest_gap / 2, longest_gap, longest_gap}) {
    elapsed += gap;
    CHECK(static_cast<decltype(first)>(clock.now() - first) == static_cast<decltype(first)>(elapsed - start));
  }
}

TEST_CASE("a counter of any width and direction is right across wraps") {
  check_wraps<bp::clock::counter<up_24, 24, 1000>>(0xFFFFFF);
  check_wraps<bp::clock::counter<down_16, 16, 1000, counts::down>>(0xFFFF);
  check_wraps<bp::clock::counter<down_16, 12, 1000, counts::down, std::uint32_t>>(0xFFF);
  check_wraps<bp::clock::counter<up_32, 32, 1000>>(0xFFFFFFFF);
  check_wraps<bp::clock::counter<up_32, 32, 1000, counts::up, std::uint32_t>>(0xFFFFFFFF);
  check_wraps<bp::clock::counter<&elapsed, 48, 1000>>(0xFFFF'FFFF'FFFF);
}

using narrow = bp::clock::counter<down_16, 16, &frequency, counts::down, std::uint32_t>;

TEST_CASE("counter conforms") {
  frequency = 1000;
  const auto outcome = bp::conformance::check_clock<narrow>([](narrow& /*clock*/) { elapsed += 9000; });
  INFO(outcome.message());
  CHECK(outcome.message().empty());
}

TEST_CASE("a parent outlasts wraps, on a timeline that outlasts 32 bits, at a rate known only later") {
  bp::profiler<bp::bricks<bp::brick<"Parent">, bp::brick<"Child">>, narrow, bp::preset::embedded,
               bp::storage::ring<4>>
      prof;
  frequency = 0;
  for (int parent = 0; parent < 10'000; ++parent) {
    BRICKPROF_SCOPE(prof, "Parent");
    for (int child = 0; child < 10; ++child) {
      elapsed += 10;
      prof.time("Child", [] { elapsed += 59'990; });
    }
  }
  CHECK(bp::snapshot(prof).unavailable.contains("times"));
  frequency = 1'000'000;
  const bp::profile result = bp::snapshot(prof);
  CHECK(result.find("Parent")->min_ns == 600'000'000);
  CHECK(result.find("Parent")->total_ns == 6'000'000'000'000);
  CHECK(result.find("Parent")->self_ns == 1'000'000'000);
  CHECK(result.timeline.events.back().end() == 6'000'000'000'000);
}

/// SysTick and its handler. Time may pass, and the interrupt be taken, before each access.
struct model {
  static constexpr std::uint32_t period = 50;
  static inline std::minstd_rand chance;
  static inline std::uint64_t handled = 0;
  static inline std::uint64_t counted = 0;
  static inline bool masked = false;
  static inline bool suspended = false;  // The handler runs, and the count stands still.

  static void pass(std::uint64_t ticks) {
    elapsed += ticks;
    if (!masked) handled = elapsed / period;
    if (!suspended) counted = handled;
  }

  template <class Count>
  static Count count() {
    pass(chance() % 2);
    return static_cast<Count>(counted);
  }

  struct value_register {
    operator std::uint32_t() const {
      pass(chance() % 2);
      return static_cast<std::uint32_t>((period - elapsed % period) % period);
    }
  } value;

  struct state_register {
    operator std::uint32_t() const {
      pass(chance() % 2);
      return elapsed / period > handled ? 1U << 26U : 0;
    }
  } interrupt_state;

  std::uint32_t reload = period - 1;

  static model& all() {
    static model only;
    return only;
  }
};

/// Counts the readings that are not between the true times before and after them.
template <class Count, class Tick>
int wrong_readings(std::uint64_t first_count) {
  bp::detail::basic_systick<model, model::count<Count>, 1, Tick> clock;
  elapsed = first_count * model::period;
  int wrong = 0;
  const auto read = [&] {
    const std::uint64_t before = elapsed;
    const Tick reading = clock.now();
    wrong += static_cast<Tick>(reading - before) > elapsed - before ? 1 : 0;
  };
  for (int round = 0; round < 5000; ++round) {
    model::masked = model::suspended = false;
    model::pass(model::chance() % (round % 10 == 0 ? 5000 : 20));
    read();
    model::masked = round % 3 == 1;
    model::suspended = round % 3 == 2;
    for (int left = model::suspended ? 9 : 1; left > 0; --left) {
      model::pass(model::chance() % 25);
      read();
    }
  }
  return wrong;
}

TEST_CASE("systick is right wherever the tick falls: masked, unmasked, or with a count that lags") {
  CHECK(wrong_readings<std::uint32_t, std::uint32_t>(0) == 0);
  CHECK(wrong_readings<std::int32_t, std::uint32_t>(UINT32_MAX - 100) == 0);
  CHECK(wrong_readings<std::uint32_t, std::uint64_t>(UINT32_MAX - 100) == 0);
  CHECK(wrong_readings<std::uint16_t, std::uint32_t>(UINT16_MAX - 100) == 0);
  CHECK(wrong_readings<std::uint64_t, std::uint64_t>(5) == 0);
}

}  // namespace clocks_test
