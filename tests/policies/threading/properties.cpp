// Random programs against a reference model that keeps a plain stack for each thread.

#include <algorithm>
#include <map>
#include <random>

#include "types.hpp"

namespace core_test::properties {

const lines names{"A", "B", "C", "dynamic", "another dynamic name"};

struct sums {
  std::uint64_t count = 0, total = 0, self = 0, min = UINT64_MAX, max = 0;
  bool operator==(const sums&) const = default;
};

struct model {
  struct frame {
    std::string name, path;
    std::uint64_t start = 0, nested = 0, nested_same = 0;
    bool stale = false;
  };

  std::uint64_t now = 0;
  std::vector<std::vector<frame>> stacks;
  std::map<std::string, sums> bricks;
  std::map<std::string, std::uint64_t> self_by_path, self_by_layer;
  std::vector<std::pair<std::string, std::uint64_t>> events;

  void open(std::size_t thread, const std::string& name) {
    auto& stack = stacks[thread];
    stack.push_back({name, (stack.empty() || stack.back().stale ? "" : stack.back().path) + "/" + name, now});
  }

  void close(std::size_t thread) {
    auto& stack = stacks[thread];
    const frame done = stack.back();
    stack.pop_back();
    if (done.stale) return;
    const std::uint64_t duration = now - done.start;
    if (!stack.empty()) stack.back().nested += duration;
    const auto same =
        std::find_if(stack.rbegin(), stack.rend(), [&](const frame& f) { return f.name == done.name; });
    if (same != stack.rend()) same->nested_same += duration;
    sums& row = bricks[done.name];
    row = {row.count + 1, row.total + duration - done.nested_same, row.self + duration - done.nested,
           std::min(row.min, duration), std::max(row.max, duration)};
    self_by_path[done.path] += duration - done.nested;
    self_by_layer[std::to_string(thread)] += duration - done.nested;
    events.emplace_back(done.name, duration);
  }

  void reset() {
    for (auto& stack : stacks) {
      for (frame& each : stack) each.stale = true;
    }
    *this = {now, stacks, {}, {}, {}, {}};
  }
};

void compare_details(const bp::profile& result, model& expected) {
  std::map<std::string, std::uint64_t> by_path;
  lines paths;
  for (const bp::call_node& node : result.call_tree) {
    paths.push_back((node.depth == 0 ? "" : paths[node.parent]) + "/" + node.name);
    by_path[paths.back()] = node.self_ns;
  }
  CHECK(by_path == expected.self_by_path);
  std::map<std::string, std::uint64_t> by_layer;
  for (const bp::tag_group& group : bp::by_tag(result, "layer"))
    by_layer[group.tags.at("layer")] = group.self_ns();
  CHECK(by_layer == expected.self_by_layer);
  for (const bp::brick_stats& brick : result.bricks) CHECK(brick.durations.count() == brick.count);

  std::sort(expected.events.begin(), expected.events.end());
  std::vector<std::pair<std::string, std::uint64_t>> seen;
  seen.reserve(result.timeline.events.size());
  for (const bp::event& each : result.timeline.events)
    seen.emplace_back(result.timeline.label_of(each).name, each.duration);
  std::sort(seen.begin(), seen.end());
  CHECK(std::includes(expected.events.begin(), expected.events.end(), seen.begin(), seen.end()));
  CHECK(seen.size() + lost(result, "ring") + lost(result, "buffer") == expected.events.size());
}

void compare(const bp::profile& result, model& expected) {
  std::map<std::string, sums> seen;
  for (const bp::brick_stats& each : result.bricks) {
    seen[each.name] = {each.count, each.total_ns, each.self_ns, each.min_ns, each.max_ns};
  }
  CHECK(seen == expected.bricks);
  if (result.has_events) compare_details(result, expected);
}

/// Real threads, which take turns in an order that the seed alone decides.
template <bp::profiler_like Profiler>
void check_program(std::uint64_t seed, std::size_t threads) {
  CAPTURE(seed);
  const auto prof = std::make_unique<Profiler>();
  std::mt19937_64 random{seed};
  model expected;
  expected.stacks.resize(threads);
  std::atomic<std::size_t> turn = 0;
  int moves_left = 400;

  const auto move = [&](std::size_t thread, std::vector<typename Profiler::scope_type>& open) {
    const std::uint64_t choice = random() % 200;
    const std::string& name = names[random() % names.size()];
    if (choice == 0) {
      prof->reset();
      expected.reset();
    } else if (choice < 50) {
      const std::uint64_t ns = (random() % 1000) << (choice == 1 ? 30U : 0U);
      pass(*prof, ns);
      expected.now += ns;
    } else if (choice < 115 || open.empty()) {
      open.push_back(prof->scope(name));
      expected.open(thread, name);
    } else if (choice < 140) {
      open.back().next(name);
      expected.close(thread);
      expected.open(thread, name);
    } else {
      open.pop_back();
      expected.close(thread);
    }
  };
  const auto play = [&](std::size_t thread) {
    while (turn != thread) std::this_thread::yield();
    BRICKPROF_TAG(*prof, "layer", thread);
    std::vector<typename Profiler::scope_type> open;
    while (moves_left > 0) {
      for (std::uint64_t burst = random() % 20; burst > 0; --burst, --moves_left) move(thread, open);
      turn = (thread + 1) % threads;
      while (turn != thread) std::this_thread::yield();
    }
    for (; !open.empty(); open.pop_back()) expected.close(thread);
    // The first thread to finish is not always number 0, so the turn goes on round.
    turn = (thread + 1) % threads;
  };
  std::vector<std::thread> players;
  players.reserve(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) players.emplace_back(play, thread);
  for (std::thread& each : players) each.join();
  compare(bp::snapshot(*prof), expected);
}

using alone = manual_profiler<bp::storage::histogram, bp::storage::call_tree, bp::storage::by_tag<"layer">,
                              bp::storage::buffer<100>, bp::threading::single>;

TEST_CASE("random programs match the reference model") {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    check_program<full>(seed, 1 + seed % 3);
    check_program<shared>(seed + 100, 1 + seed % 3);
    check_program<alone>(seed + 200, 1);
    check_program<manual_profiler<bp::storage::lean_totals>>(seed + 300, 2);
  }
}

}  // namespace core_test::properties
