// One profiler in an executable, two libraries with hidden visibility, and a plugin that is closed early.

#include <dlfcn.h>

#include <future>
#include <thread>

#include "expect.hpp"
#include "shared_profiler.hpp"

namespace {

void (*plugin_call)() = nullptr;

void call_all() {
  BRICKPROF_SCOPE(prof, "executable");
  prof.get<bp::clock::manual>().advance(1);
  call_user([] { call_owner(plugin_call); });
}

}  // namespace

int main(int argc, char** argv) {
  void* const plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (plugin == nullptr) return 2;
  plugin_call = reinterpret_cast<void (*)()>(dlsym(plugin, "call_plugin"));

  // The plugin is the first to record, on a thread that ends only after it has been closed.
  std::promise<void> recorded;
  std::promise<void> closed;
  std::thread straggler{[&] {
    plugin_call();
    recorded.set_value();
    closed.get_future().wait();
  }};
  recorded.get_future().wait();
  call_all();
  for (int thread = 0; thread < 49; ++thread) std::thread{call_all}.join();
  if (dlclose(plugin) != 0) return 2;
  closed.set_value();
  straggler.join();

  // Self times are right only if all four binaries nest in one context.
  expect_brick(prof, "executable", 50, 50);
  expect_brick(prof, "call_user", 50, 500);
  expect_brick(prof, "call_owner", 50, 500);
  expect_brick(prof, "A literal in the plugin", 51, 0);
  expect_brick(prof, "RmsNorm", 51, 5100);
  int threads = 0;
  int intact_tags = 0;
  const bp::live_source live{prof};
  live.for_each_thread([&](const bp::thread_view& /*thread*/) { ++threads; });
  live.for_each_event([&](const bp::event_view& event) {
    for (const bp::argument_view& tag : event.arguments)
      intact_tags += tag.text == "a value in the plugin" ? 1 : 0;
  });
  std::printf("%d shards, %d tags\n", threads, intact_tags);
  return threads == 19 && intact_tags > 0 ? 0 : 1;
}
