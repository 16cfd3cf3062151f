// Shapes, hit rates and stacks.

#include <array>
#include <limits>
#include <thread>
#include <vector>

#include <brickprof/detail/frame_names.hpp>

#include "common.hpp"

namespace probe_test::notes {

template <class... Notes>
void run(verbose& prof, std::string_view brick, std::uint64_t ns, const Notes&... given) {
  auto op = prof.scope(brick);
  BRICKPROF_ANNOTATE(op, given...);
  prof.get<bp::clock::manual>().advance(ns);
}

inline bp::operand_stats derived(const bp::shape& operand) {
  const auto prof = std::make_unique<verbose>();
  run(*prof, "A", 1, operand);
  return bp::snapshot(*prof).shapes.at(0).operands.at(0);
}

TEST_CASE("a layout gives rank, elements, contiguity, broadcast and lane fill") {
  const bp::operand_stats dense = derived(bp::shape({3, std::size_t{20}}, sizeof(float)));
  CHECK(dense.extents == std::vector<std::int64_t>{3, 20});
  CHECK(dense.strides == std::vector<std::int64_t>{20, 1});
  CHECK(dense.elements == 60);
  CHECK(dense.contiguous);
  CHECK(dense.broadcast == 1);
  CHECK(dense.lane_fill == 0.8);

  CHECK_FALSE(derived(bp::shape({3, 20}, {1, 3}, 4)).contiguous);
  CHECK_FALSE(derived(bp::shape({3, 20}, {32, 1}, 4)).contiguous);
  CHECK_FALSE(derived(bp::shape({8}, {-1}, 4)).contiguous);
  CHECK(derived(bp::shape({1, 16, 1}, {99, 1, 0}, 4)).contiguous);
  CHECK(derived(bp::shape({1, 16, 1}, {99, 1, 0}, 4)).lane_fill == 1);
  CHECK(derived(bp::shape({4, 5, 16}, {0, 0, 1}, 2)).broadcast == 20);
  CHECK(derived(bp::shape({31}, 1)).lane_fill == 0);
  CHECK(derived(bp::shape({31}, 0)).lane_fill == 1);
  CHECK(derived(bp::shape({4, 0}, 4)).elements == 0);
  CHECK(derived(bp::shape({}, 4)).elements == 1);
  CHECK(derived(bp::shape({INT64_MAX, INT64_MAX}, 4)).elements == UINT64_MAX);

  const std::int64_t extents[]{2, 3};
  CHECK(derived(bp::shape(extents, std::array{3, 1}, 4)).contiguous);
  CHECK(derived(bp::shape(std::vector<std::size_t>{2, 3, 4}, 4)).elements == 24);
}

TEST_CASE("shapes are summed over threads, worst throughput first") {
  const auto prof = std::make_unique<verbose>();
  const bp::shape row({1, 100}, 4);
  run(*prof, "A", 100, row, bp::shape({100, 10}, 4));
  std::thread{[&] { run(*prof, "A", 300, row, bp::shape({100, 10}, 4)); }}.join();
  run(*prof, "A", 5000, row, bp::shape({100, 10}, {1, 100}, 4));
  run(*prof, "B", 10, row, bp::work{.elements = 7});
  run(*prof, "C", 10);
  const bp::profile result = bp::snapshot(*prof);
  REQUIRE(result.shapes.size() == 3);
  CHECK(result.shapes[0].shape == "[1,100]:4B [100,10]/[1,100]:4B");
  CHECK(result.shapes[0].elements == 1000);
  CHECK(result.shapes[1].brick == "B");
  CHECK(result.shapes[1].elements == 7);
  CHECK(result.shapes[2].shape == "[1,100]:4B [100,10]:4B");
  CHECK(result.shapes[2].count == 2);
  CHECK(result.shapes[2].total_ns == 400);
}

TEST_CASE("shapes that do not fit or make no sense are counted as lost, and the totals stay") {
  const auto prof = std::make_unique<verbose>();
  const bp::shape deep({1, 2, 3, 4, 5, 6, 7, 8}, 4);
  run(*prof, "A", 1, bp::shape({2, -1}, 4));
  run(*prof, "A", 1, bp::shape({2, 2}, {1}, 4));
  run(*prof, "A", 1, bp::shape(std::vector<int>(300, 1), 4), bp::shape({2}, 4));
  run(*prof, "A", 1, deep, deep, deep);
  for (int size = 1; size <= 10; ++size) run(*prof, "A", 1, deep, deep, bp::shape({size, 1}, 4));
  const bp::profile result = bp::snapshot(*prof);
  CHECK(count_lost(result, "unusable shapes") == 4);
  CHECK(count_lost(result, "left out of the shapes") == 2);
  CHECK(result.shapes.size() == 8);
  CHECK(result.find("A")->count == 14);
}

TEST_CASE("a caller's hit rates are weighted, and bad ones refused") {
  const auto prof = std::make_unique<verbose>();
  run(*prof, "A", 1, bp::hit_rate{1});
  run(*prof, "A", 1, bp::hit_rate{0.5, 4});
  run(*prof, "B", 1, bp::hit_rate{93}, bp::hit_rate{-1},
      bp::hit_rate{std::numeric_limits<double>::quiet_NaN()});
  const bp::profile result = bp::snapshot(*prof);
  CHECK(value(result, "A", "hit_rate") == 0.6);
  CHECK(value(result, "B", "hit_rate") == absent);
  CHECK(count_lost(result, "hit rates") == 3);
}

[[gnu::noinline]] static void kernel(verbose& prof, std::uint64_t ns) {
  {
    BRICKPROF_SCOPE(prof, "A");
    prof.get<bp::clock::manual>().advance(ns);
  }
  asm volatile("");  // No tail call.
}

[[gnu::noinline]] static void usual_caller(verbose& prof) {
  kernel(prof, 10);
  asm volatile("");
}

[[gnu::noinline]] static void slow_caller(verbose& prof) {
  kernel(prof, 11);
  asm volatile("");
}

TEST_CASE("the slowest call's stack names functions that are not exported") {
  const auto prof = std::make_unique<verbose>();
  usual_caller(*prof);
  std::thread{[&] {
    usual_caller(*prof);
    slow_caller(*prof);
    usual_caller(*prof);
  }}.join();
  const std::vector<std::string> stack = bp::snapshot(*prof).find("A")->slowest_stack;
  REQUIRE(stack.size() > 2);
  CHECK(has(stack[0], "kernel"));
  CHECK(has(stack[1], "slow_caller"));

  prof->reset();
  usual_caller(*prof);
  CHECK(has(bp::snapshot(*prof).find("A")->slowest_stack.at(1), "usual_caller"));
}

TEST_CASE("an address without a symbol is shown as one") {
  CHECK(bp::detail::frame_names{}.of(0x10).text == "0x10");
  CHECK(bp::detail::elf_symbols{__FILE__}.function_at(0x1000) == nullptr);
}

}  // namespace probe_test::notes
