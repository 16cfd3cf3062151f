// Names that are known only at run time.

#include <optional>
#include <thread>

#include "common.hpp"

namespace core_test::names {

TEST_CASE("names and tags that differ in one byte or in length stay apart") {
  full prof;
  lines all;
  for (std::size_t size = 1; size <= 40; size += size < 18 ? 1 : 7) {
    all.emplace_back(size, 'x');
    for (std::size_t at = 0; at < size; ++at) all.emplace_back(size, 'x')[at] = '\0';
  }
  for (int round = 0; round < 3; ++round) {
    for (std::size_t at = 0; at < all.size(); ++at) {
      BRICKPROF_TAG(prof, "phase", all[at]);
      run(prof, all[at], at);
    }
  }
  const bp::profile result = bp::snapshot(prof);
  REQUIRE(result.bricks.size() == all.size());
  for (std::size_t at = 0; at < all.size(); ++at) CHECK(stats(result, all[at]).total_ns == 3 * at);
  for (const bp::tag_group& group : result.tag_groups) CHECK(stats(group, group.tags.at("phase")).count == 3);
}

TEST_CASE("a tag whose text the thread remembered keeps it across a reset") {
  full prof;
  {
    BRICKPROF_TAG(prof, "phase", "decode");
  }
  BRICKPROF_TAG(prof, "phase", "decode");
  for (int round = 0; round < 3; ++round) {
    prof.reset();
    BRICKPROF_TAG(prof, "other", std::to_string(round));
    run(prof, a, 1);
    CHECK(bp::snapshot(prof).tag_groups.at(0).tags == bp::name_map<std::string>{{"phase", "decode"}});
    CHECK(bp::snapshot(prof).timeline.arguments.size() == 2);
  }
}

TEST_CASE("a resolved name is good wherever a name is, on any thread, and across resets") {
  full prof;
  prof.disable();
  const bp::resolved_name node = prof.resolve(bp::named(std::string(100, 'n'), "graph"));
  const bp::resolved_name alias = prof.resolve(std::string{"Alpha"});
  prof.enable();
  for (int round = 0; round < 3; ++round) {
    prof.reset();
    for (int other = 0; other < round; ++other) run(prof, std::to_string(other), 1);
    run(prof, node, 1);
    run(prof, std::string(100, 'n'), 2);
    std::thread{[&] { run(prof, node, 4); }}.join();
    BRICKPROF_RECORD(prof, node, 8ns);
    {
      BRICKPROF_SCOPE_AS(op, prof, alias);
      BRICKPROF_NEXT(op, node);
      pass(prof, 16);
    }
    const bp::profile result = bp::snapshot(prof);
    CHECK(stats(result, std::string(100, 'n')).total_ns == 31);
    CHECK(stats(result, std::string(100, 'n')).category == "graph");
    CHECK(stats(result, "A").count == 1);
  }
}

TEST_CASE("a resolved name that is empty, foreign or without room is unlisted") {
  tiny prof;
  tiny other;
  for (int number = 0; number < 4; ++number) static_cast<void>(prof.resolve(std::to_string(number)));
  for (const bp::resolved_name name : {bp::resolved_name{}, other.resolve("0"), prof.resolve("4")})
    run(prof, name, 1);
  run(prof, prof.resolve("3"), 1);
  CHECK(lost(bp::snapshot(prof), "dynamic_names") == 3);
  CHECK(stats(bp::snapshot(prof), "3").count == 1);
}

TEST_CASE("a reset frees the names though readers hold those of earlier periods") {
  tiny prof;
  std::optional<bp::live_source<tiny::setup_type>> readers[3];
  for (std::size_t period = 0; period < 12; ++period) {
    readers[period % 3].emplace(prof);
    prof.reset();
    const bp::live_source newest{prof};
    for (int name = 0; name < 4; ++name) {
      BRICKPROF_TAG(prof, std::to_string(period) + "key" + std::to_string(name), 1);
      run(prof, std::to_string(period) + "name" + std::to_string(name), 1);
    }
    CHECK(lost(bp::snapshot(prof), "dynamic_names") == 0);
  }
}

}  // namespace core_test::names
