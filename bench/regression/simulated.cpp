// Counts the regression check's false alarms and detections on seeded, synthetic runs. Nothing is timed.
// Exits with 1 if a limit is missed.

#include <cstdio>

#include "analysis/synthetic_runs.hpp"

namespace {

constexpr int trials = 1000;
constexpr int most_alarms = 50;

struct detection {
  synthetic::scenario runs;
  int least_named;
};

bool show(const synthetic::scenario& runs, int count, const char* relation, int limit, bool is_met) {
  std::printf("%6d %5.2fx %6.2fx %5.0f%% %5.0f%% %3d/%-2d %6s %6d", runs.faster, runs.speedup, runs.slowdown,
              100 * runs.noise, 100 * runs.drift, runs.runs_before, runs.runs_after,
              runs.phases ? "yes" : "no", count);
  if (relation != nullptr) std::printf(" (%s %d)%s", relation, limit, is_met ? "" : " MISSED");
  std::printf("\n");
  return is_met;
}

bool count_alarms(const synthetic::scenario& runs) {
  const int alarms = synthetic::tally_of(runs, trials).false_alarms;
  return show(runs, alarms, "at most", most_alarms, alarms <= most_alarms);
}

}  // namespace

int main() {
  constexpr const char* columns = "faster     by  slower  noise  drift   runs phases";
  bool is_met = true;
  std::printf("%d trials of %d bricks\n%s alarms\n", trials, synthetic::brick_count, columns);
  for (const double drift : {0.0, 0.2}) {
    for (const int faster : {0, 3, 6, 8, 10})
      is_met &= count_alarms({.faster = faster, .noise = 0.2, .drift = drift});
    is_met &= count_alarms({.faster = 8, .noise = 0.03, .drift = drift});
    is_met &= count_alarms({.faster = 8, .speedup = 1.25, .noise = 0.2, .drift = drift});
    is_met &= count_alarms({.faster = 8, .noise = 0.2, .drift = drift, .runs_after = 9});
    for (const int faster : {0, 8})
      is_met &= count_alarms({.faster = faster, .noise = 0.2, .drift = drift, .phases = true});
  }
  // A gain no larger than the machine's jumps gives the same times as a loss in the other bricks would.
  const synthetic::scenario ambiguous{.faster = 8, .speedup = 1.25, .noise = 0.03, .drift = 0.2};
  show(ambiguous, synthetic::tally_of(ambiguous, trials).false_alarms, nullptr, 0, true);

  std::printf("%s  named\n", columns);
  for (const auto& [runs, least] : {detection{{.slowdown = 1.2, .noise = 0.05}, 920},
                                    {{.slowdown = 1.2, .noise = 0.05, .phases = true}, 950},
                                    {{.slowdown = 1.2, .noise = 0.03, .drift = 0.1}, 940},
                                    {{.slowdown = 1.2, .noise = 0.03, .drift = 0.2}, 790},
                                    {{.slowdown = 1.5, .noise = 0.2}, 470},
                                    {{.slowdown = 2, .noise = 0.2}, 900},
                                    {{.slowdown = 1.5, .noise = 0.05, .drift = 0.2}, 970},
                                    {{.faster = 8, .slowdown = 1.2, .noise = 0.05}, 920},
                                    {{.faster = 8, .slowdown = 2, .noise = 0.2}, 900}}) {
    const int named = synthetic::tally_of(runs, trials).named;
    is_met &= show(runs, named, "at least", least, named >= least);
  }
  return is_met ? 0 : 1;
}
