// Times each of the rows against two bare readings of the clock, by the state of the core.
// usage: bench_scope [SECONDS [ROW...]]   times the rows
//        bench_scope list                 gives each row's limit of instructions
//        bench_scope run ROW LOOPS        runs one, for instructions.py to count

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "rows.hpp"

namespace {

using steady = std::chrono::steady_clock;

double ns_each(void (*run)(long), long loops) {
  const steady::time_point start = steady::now();
  run(loops);
  return std::chrono::duration<double, std::nano>{steady::now() - start}.count() / static_cast<double>(loops);
}

/// Independent additions over a chain of multiplications. A busy sibling slows the first and not the second,
/// so this rises when the core is shared, whatever its frequency.
double crowding() {
  const auto wide = [](long loops) {
    unsigned long a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;
    for (unsigned long at = 0; at < static_cast<unsigned long>(loops); ++at) {
#pragma GCC unroll 16
      for (int round = 0; round < 16; ++round) {
        a += at, b += at, c += at, d += at, e += at, f += at;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
      }
    }
  };
  const auto chained = [](long loops) {
    unsigned long value = 3;
    for (long at = 0; at < loops; ++at) {
#pragma GCC unroll 8
      for (int round = 0; round < 8; ++round) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
      }
    }
  };
  return ns_each(wide, 600) / ns_each(chained, 600);
}

struct round {
  double least_crowding, most_crowding, floor_ns, ratio;
};

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
}

void show(const std::vector<double>& ratios, double limit) {
  if (ratios.size() < 20) return static_cast<void>(std::printf(" %22s", "not seen"));
  const double median = quantile(ratios, 0.5);
  const std::string verdict = limit == 0 ? "" : median <= limit ? "ok" : "MISSED";
  limit == 0 ? std::printf(" %8.2f %13s", median, "")
             : std::printf(" %8.2f %6.2f %-6s", median, limit, verdict.c_str());
}

void time_rows(const bench::row& floor, const std::vector<bench::row>& rows, long seconds) {
  std::vector<std::vector<round>> rounds(rows.size());
  std::vector<double> crowdings;
  std::vector<double> floors;
  for (const auto end = steady::now() + std::chrono::seconds{seconds}; steady::now() < end;) {
    for (std::size_t at = 0; at < rows.size(); ++at) {
      rows[at].run(200);
      const double before = crowding();
      const double floor_ns = ns_each(floor.run, 2000);
      const double ns = ns_each(rows[at].run, rows[at].name == "sampled" ? 32'000 : 2000);
      const double after = crowding();
      rounds[at].push_back({std::min(before, after), std::max(before, after), floor_ns, ns / floor_ns});
      crowdings.push_back(std::max(before, after));
      floors.push_back(floor_ns);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  const double calm = quantile(crowdings, 0.002);
  std::printf("floor %.1f ns; crowding %.2f at least, %.2f in the median\n%-16s %8s %13s %8s\n",
              quantile(floors, 0.5), calm, quantile(crowdings, 0.5), "row", "alone", "", "shared");
  for (std::size_t at = 0; at < rows.size(); ++at) {
    std::vector<double> alone;
    std::vector<double> shared;
    for (const round& each : rounds[at]) {
      if (each.most_crowding < 1.15 * calm) alone.push_back(each.ratio);
      if (each.least_crowding > 1.4 * calm) shared.push_back(each.ratio);
    }
    std::printf("%-16s", std::string{rows[at].name}.c_str());
    show(alone, rows[at].alone);
    show(shared, rows[at].shared);
    std::puts("");
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string_view> words{argv + 1, argv + argc};
  const std::span<const bench::row> rows = bench::rows();
  if (words.size() == 1 && words[0] == "list") {
    for (const bench::row& each : rows)
      std::printf("%s %d\n", std::string{each.name}.c_str(), each.instructions);
    return 0;
  }
  std::vector<bench::row> chosen;
  for (const bench::row& each : rows) {
    const bool named = std::find(words.begin(), words.end(), each.name) != words.end();
    if (named || (words.size() < 2 && &each > &rows[1])) chosen.push_back(each);
  }
  const bool counts = words.size() == 3 && words[0] == "run";
  const long number = words.empty() ? 30 : std::strtol(argv[counts ? 3 : 1], nullptr, 10);
  if (chosen.empty() || number <= 0) {
    std::fputs("usage: bench_scope [SECONDS [ROW...]] | list | run ROW LOOPS\n", stderr);
    return 2;
  }
  counts ? chosen[0].run(number) : time_rows(rows[1], chosen, number);
}
