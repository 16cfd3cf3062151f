#pragma once
// Seeded runs of an engine of 11 bricks, for counting what the regression check finds and what it invents.

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include <brickprof/analysis/regression.hpp>

namespace synthetic {

namespace bp = brickprof;

inline constexpr int brick_count = 11;

struct scenario {
  int faster = 0;  ///< How many of the first bricks gain `speedup`.
  double speedup = 2;
  double slowdown = 1;  ///< Of the last brick.
  double noise = 0;     ///< The deviation of the logarithm of each brick's time in each run.
  double drift = 0;     ///< The same for the machine's speed, which all bricks of a run share.
  int runs_before = 10;
  int runs_after = 10;
  bool phases = false;  ///< One prefill step as long as ten, before the 100 decode steps.
};

struct tally {
  int false_alarms = 0;  ///< Trials that call a row slower which is not.
  int named = 0;         ///< Trials that name the brick which is.
};

class engine {
 public:
  explicit engine(const scenario& chosen) : is_(chosen) {}

  std::vector<bp::profile> side(bool is_after) {
    std::vector<bp::profile> runs(static_cast<std::size_t>(is_after ? is_.runs_after : is_.runs_before));
    for (bp::profile& run : runs) {
      const double machine = factor(is_.drift);
      if (is_.phases) add_phase(run, "prefill", 1, 10 * machine, is_after);
      add_phase(run, "decode", 100, machine, is_after);
      if (!is_.phases) run.tag_groups.clear();
    }
    return runs;
  }

 private:
  /// Log-normal, and the same with every standard library.
  double factor(double deviation) {
    const auto uniform = [&] { return (static_cast<double>(random_()) + 0.5) / 0x1p32; };
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return std::exp(deviation * radius * std::cos(2 * std::numbers::pi * uniform()));
  }

  static void add(bp::timing& to, std::uint64_t calls, std::uint64_t ns) {
    to.count += calls;
    to.self_ns = to.total_ns = to.sum_ns += ns;
  }

  void add_phase(bp::profile& run, const char* phase, std::uint64_t steps, double scale, bool is_after) {
    bp::tag_group& group = run.tag_groups.emplace_back();
    group.tags.emplace("phase", phase);
    std::vector<std::uint64_t> times;
    for (int at = 0; at < brick_count; ++at) {
      const double change = at < is_.faster ? 1 / is_.speedup : at == brick_count - 1 ? is_.slowdown : 1;
      const double each_ns = 1e5 * scale * factor(is_.noise) * (is_after ? change : 1);
      times.push_back(static_cast<std::uint64_t>(each_ns) * steps);
    }
    for (bp::brick_table* table : std::initializer_list<bp::brick_table*>{&run, &group}) {
      table->bricks.resize(times.size());
      table->steps.count += steps;
      for (std::size_t at = 0; at < times.size(); ++at) {
        table->bricks[at].name = std::to_string(at);
        add(table->bricks[at], steps, times[at]);
        add(table->steps, 0, times[at]);
      }
    }
  }

  scenario is_;
  std::mt19937 random_{1};
};

inline tally tally_of(const scenario& chosen, int trials) {
  engine source{chosen};
  tally found;
  for (int trial = 0; trial < trials; ++trial) {
    const std::vector<bp::profile> before = source.side(false);
    const bp::comparison result = bp::compare(before, source.side(true));
    bool is_false = false;
    bool is_named = false;
    const auto look_at = [&](const auto& table) {
      if (chosen.slowdown == 1 && table.step && table.step->outcome == bp::change_outcome::slower)
        is_false = true;
      for (const bp::brick_change& brick : table.bricks) {
        if (brick.judged().outcome != bp::change_outcome::slower) continue;
        (chosen.slowdown > 1 && brick.name == std::to_string(brick_count - 1) ? is_named : is_false) = true;
      }
    };
    look_at(result);
    for (const bp::tag_change& group : result.tag_groups) look_at(group);
    found.false_alarms += is_false ? 1 : 0;
    found.named += is_named ? 1 : 0;
  }
  return found;
}

}  // namespace synthetic
