#include <cstdint>
#include <string>

#include "inputs.hpp"

namespace bad_input {

using namespace inputs;

TEST_CASE("a trace cut at any byte gives the events that are whole") {
  const std::string trace = R"({"a":"]","traceEvents":)" + many_slices(3, R"({"t":"é\"},{","n":[{},{}]})") +
                            R"(],"b":[1,{"c":2}]})";
  const std::size_t opened = trace.find(":[") + 2;
  for (std::size_t size = 1; size < trace.size(); ++size) {
    const std::string cut = trace.substr(0, size);
    INFO(cut);
    if (size < opened) {
      REQUIRE(has(refusal(cut), "cut off"));
      continue;
    }
    const bp::profile result = read(cut);
    const auto whole =
        static_cast<std::size_t>(has(cut, "\"ts\":0}")) + has(cut, "\"ts\":2}") + has(cut, "\"ts\":4}");
    REQUIRE(result.timeline.events.size() == whole);
    REQUIRE(warns(result, "(byte " + std::to_string(size) + ")"));
  }
}

TEST_CASE("cut gzip gives what it holds, and damaged gzip is refused") {
  std::string packed = gzipped(many_slices(5000) + "]");
  const bp::profile half = read(packed.substr(0, packed.size() / 2));
  CHECK(half.timeline.events.size() > 2000);
  CHECK(half.timeline.events.size() < 3000);
  CHECK(warns(half, "The file is cut off"));
  const bp::profile nearly = read(packed.substr(0, packed.size() - 2));
  CHECK(nearly.timeline.events.size() == 5000);
  CHECK(warns(nearly, "gzip data is cut off"));
  packed[packed.size() / 2] ^= 0x55;
  CHECK(has(refusal(packed), "the gzip data is damaged"));
}

TEST_CASE("an error has its place and its cause") {
  CHECK(refusal("[\n{\"ph\":\"X\",\n \"ts\":1 \"dur\":2}]")
            .starts_with("input: line 3, column 9 (byte 21): expected a member"));
  CHECK(refusal("[{\"ph\":\"X\",\"ts\":oops}]") ==
        "input: line 1, column 17 (byte 16): expected a JSON value");
  CHECK(refusal(many_slices(9000) + "\n  {\"ph\":\"X\"}]").starts_with("input: line 9001, column 3 "));
  for (const auto& [input, cause] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"", "it is empty"},
           {" \n", "it is empty"},
           {"name,count\n", "its format is unknown"},
           {"\n\x5b\x08\x01", ".pftrace"},
           {"\xff\xfe[", "UTF-16"},
           {"PK\x03\x04", "zip"},
           {R"({"a":1})", R"(neither "traceEvents" nor "schema")"},
           {R"({"traceEvents":{}})", "expected '['"},
           {R"({"traceEvents":[],"traceEvents":[]})", "appears twice"},
           {R"({"a":[1,,2],"traceEvents":[]})", "column 9 "},
           {R"({traceEvents:[]})", "expected a key"},
           {"[1]", "expected a trace event"},
           {"[{} {}]", "expected ',' or ']'"},
           {"[] []", "more text follows"},
           {R"([{"name":"a"}])", R"(needs a "ph")"},
           {R"([{"ph":"B"}])", R"(has no "ts")"},
           {R"([{"ph":"X","ts":"soon","dur":1}])", "not 'soon'"},
           {R"([{"ph":"X","ts":1,"dur":1e300}])", R"("dur" must be)"},
           {R"([{"ph":"X","ts":NaN,"dur":1}])", R"("ts" must be)"},
           {"[{\"ph\":\"X,\n\"ts\":1}]", "not closed on its line"},
           {R"([{"ph":"i","ts":1,"args":{"a":[1 2]}}])", "expected ',' or ']'"},
           {R"([{"ph":"i","ts":1,"args":{"a":[1}]}])", "line 1"}}) {
    const std::string message = refusal(input);
    INFO(message);
    CHECK(has(message, cause));
  }
}

TEST_CASE("a malformed event costs that event, with a warning that counts and places it") {
  const bp::profile two = sample("cases/one_bad_event.json");
  CHECK(paths_of(two) == "a");
  CHECK(brick(two, "a").count == 2);
  CHECK(warns(two, "2 events are malformed"));

  for (const char* bad : {R"({"ph":"X"})", R"({"name":"b"})", "null", R"({"ph":"X","ts":oops})",
                          R"({"ph":"X","ts":1,"dur":1e300})", R"({"ph":"X","name":"a "b" c","ts":1})",
                          R"({"ph":"X","name":"a 5" disk","ts":1})", R"({"ph":"X","ts":1,"args":{"a":1})",
                          R"({"ph":"X","ts":1,"args":{"a":[{"b":1},{"c":2}],,}})"}) {
    for (const int around : {1, 4000}) {
      INFO(bad << " among " << around);
      std::string trace = R"({"traceEvents":)" + many_slices(around);
      trace.append(",\n").append(bad).append(",\n").append(many_slices(around).substr(1)).append("]}");
      const bp::profile result = read(trace);
      CHECK(brick(result, "a").count == 2 * static_cast<std::uint64_t>(around));
      CHECK(result.warnings.size() == 1);
      CHECK(warns(result,
                  "1 event is malformed, and is left out. At line " + std::to_string(around + 1) + ","));
      std::erase(trace, '\n');
      CHECK(read(trace).timeline.events.size() == result.timeline.events.size());
    }
  }

  std::string many = many_slices(1);
  for (int count = 0; count < 500; ++count) many += ",\n{\"ph\":\"X\",\"ts\":,}";
  const bp::profile result = read(many + "]");
  CHECK(warns(result, "500 events are malformed"));
  CHECK(warns(result, "At line 4,"));
  CHECK(warns(result, "And 497 more."));
}

TEST_CASE("a failure leaves the profile alone, and names the file") {
  bp::profile result;
  result.name = "kept";
  CHECK(!bp::load_bytes(R"([{"ph":"i","ts":1} 7])", result));
  CHECK(result.name == "kept");
  CHECK(std::string{bp::load("no/such.json", result).message()} ==
        "no/such.json: cannot open it: No such file or directory");
  CHECK(has(bp::load(READ_SAMPLES, result).message(), "it is a folder"));
}

TEST_CASE("bytes that JSON forbids in a string are mended, with a warning") {
  const bp::profile result = read(many_slices(3) +
                                  ",\n{\"ph\":\"X\",\"name\":\"é\xe9\t\",\"ts\":9,\"dur\":1},"
                                  R"({"ph":"X","name":"C:\Users","ts":20,"dur":1}])");
  CHECK(brick(result, "é??").count == 1);
  CHECK(brick(result, R"(C:\Users)").count == 1);
  CHECK(brick(result, "a").count == 3);
  CHECK(warns(result, "line 4"));
}

TEST_CASE("input past a limit is refused") {
  const auto nested = [](std::size_t levels) {
    return many_slices(3, R"({"a":)" + std::string(levels - 2, '[') + std::string(levels - 2, ']') + "}") +
           "]";
  };
  CHECK(read(nested(bp::read_limits::nesting)).timeline.events.size() == 3);
  CHECK(has(refusal(nested(bp::read_limits::nesting + 1)), "deeper than the limit of 128"));
  CHECK(has(refusal(R"({"a":)" + std::string(1'000'000, '[')), "deeper than the limit of 128"));

  const std::string trace = many_slices(100) + "]";
  bp::profile result;
  CHECK(static_cast<bool>(bp::load_bytes(gzipped(trace), result, {.max_bytes = trace.size()})));
  CHECK(has(refusal(trace, {.max_bytes = trace.size() - 1}), "size limit"));
  CHECK(has(refusal(gzipped(trace), {.max_bytes = trace.size() - 1}), "size limit"));
}

}  // namespace bad_input
