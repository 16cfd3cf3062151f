#include <set>

#include <brickprof/format/detail/text_names.hpp>

#include "format/samples.hpp"

namespace short_names_test {

using namespace samples;
using names = std::vector<std::string>;
using bp::detail::report::short_names;

short_names shortener(const names& all, std::size_t width) {
  short_names result{bp::detail::terminal_spelling};
  for (const std::string& name : all) result.add(name);
  result.shorten(width);
  return result;
}

names shortened(const names& all, std::size_t width) {
  const short_names forms = shortener(all, width);
  names shown;
  for (const std::string& name : all) shown.push_back(forms.shown(name));
  return shown;
}

TEST_CASE("a name loses void and namespaces, then its parameters, then its template's arguments") {
  const names one{"void at::(anonymous namespace)::Softmax::run<std::pair<float, int> >(float*, c10::Half)"};
  CHECK(shortened(one, 100) == one);
  CHECK(shortened(one, 60) == names{"Softmax::run<pair<float, int>>(float*, Half)"});
  CHECK(shortened(one, 30) == names{"Softmax::run<pair<float, int>>"});
  CHECK(shortened(one, 20) == names{"Softmax::run<pair<.."});
}

TEST_CASE("what alone tells two names apart stays") {
  CHECK(shortened({"void engine::cpu::multiply(float*)", "void engine::gpu::multiply(float*)"}, 24) ==
        names{"cpu::multiply(float*)", "gpu::multiply(float*)"});
  CHECK(shortened({"void engine::multiply(const float*, long)", "void engine::multiply(const short*, long)"},
                  24) == names{"multiply(co..float..ong)", "multiply(co..short..ong)"});
  for (const std::string& name : shortened({"kernel<128, 4, impl<Binary<float, float, Mul<float>>>>",
                                            "kernel<128, 4, impl<Binary<float, "
                                            "float, Add<float>>>>"},
                                           20)) {
    CHECK((name.starts_with("kernel<") && (has(name, "Mul") || has(name, "Add"))));
  }
}

TEST_CASE("a Python frame keeps its file's name") {
  const names frames{"pkg/model_executor/models/decoder.py(120): forward",
                     "pkg/model_executor/layers/rotary.py(120): forward"};
  CHECK(shortened(frames, 30) == names{"decoder.py(120): forward", "rotary.py(120): forward"});
  CHECK(shortened(frames, 20) == names{"decoder.py.. forward", "rotary.py..: forward"});
  for (const std::string& name : shortened(
           {"site-packages/llama/model.py(7): forward", "site-packages/gemma/model.py(7): forward"}, 30))
    CHECK((has(name, "model.py") && (has(name, "llama") || has(name, "gemma"))));
}

TEST_CASE("names that fit but would read alike get a number") {
  CHECK(shortened({"a b", "a  b", "a b ", "a b #1"}, 20) == names{"a b", "a  b #2", "a b  #3", "a b #1"});
  CHECK(shortened({"\\xff", "\xff"}, 20) == names{"\\xff", "\\xff #1"});
}

TEST_CASE("a sentence gets the short form of the longest name in it") {
  const names all{"void engine::detail::multiply", "void engine::detail::multiply<float>"};
  CHECK(shortener(all, 20).shown("In " + all[1] + ", " + all[0] + " and " + all[0] + "_twice\n") ==
        "In multiply<float>, multiply and void engine::detail::multiply_twice\\x0a");
}

TEST_CASE("thousands of names that differ only by a number keep that number") {
  names threads;
  for (int at = 0; at < 8000; ++at)
    threads.push_back("inference-server-pool-worker-" + std::to_string(at) + "-of-the-default-executor");
  const names shown = shortened(threads, 24);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < shown.size(); ++at) kept += has(shown[at], std::to_string(at)) ? 1U : 0U;
  CHECK(kept == threads.size());
  CHECK(std::set(shown.begin(), shown.end()).size() == threads.size());
}

TEST_CASE("any names at any width fit, are printable, and never read alike") {
  const names parts{"void ",
                    "at::",
                    "(anonymous namespace)::",
                    "kernel",
                    "Mul",
                    "float",
                    "<",
                    ">",
                    " >",
                    "(",
                    ")",
                    ", ",
                    " ",
                    "/",
                    "a.py(1): ",
                    ".py:",
                    "..",
                    " #1",
                    "_",
                    "7",
                    "注意",
                    "é",
                    "\xff",
                    "\\xff",
                    "\n",
                    "\xe6",
                    "::",
                    std::string(1, '\0'),
                    std::string(40, 'x')};
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random{seed};
    // Most names are an earlier one with a part more, somewhere.
    names all{""};
    for (int count = 0; count < 60; ++count) {
      std::string name = all[all.size() - 1 - random() % std::min<std::size_t>(all.size(), 4)];
      const std::size_t at = random() % 3 == 0 ? 0 : random() % (name.size() + 1);
      all.push_back(name.insert(at, parts[random() % parts.size()]));
    }
    const std::size_t width = random() % 70;
    const names shown = shortened(all, width);
    std::map<std::string, std::string> owners;
    bool holds = true;
    for (std::size_t at = 0; at < all.size() && holds; ++at) {
      std::string read = " " + shown[at] + " ";
      read.erase(std::unique(read.begin(), read.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
                 read.end());
      holds = bp::detail::terminal_width(shown[at]) <= std::max(width, short_names::narrowest) &&
              bp::detail::printable_text(shown[at]) == shown[at] &&
              owners.try_emplace(read, all[at]).first->second == all[at];
      if (!holds)
        UNSCOPED_INFO("seed " << seed << ", width " << width << ": " << all[at] << " -> " << shown[at]);
    }
    CHECK(holds);
    if (seed % 20 == 0)
      CHECK(shortened({all.rbegin(), all.rend()}, width) == names{shown.rbegin(), shown.rend()});
  }
}

}  // namespace short_names_test
