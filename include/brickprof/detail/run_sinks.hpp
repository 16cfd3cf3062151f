#pragma once
// What both kinds of flush share.

#include <brickprof/live_source.hpp>

namespace brickprof::inline v1::detail {

template <class Sink>
concept draining_sink = sink_policy<Sink> && Sink::drains;

template <policy... Policies>
consteval bool any_drains(policies<Policies...> /*all*/) {
  return (draining_sink<Policies> || ...);
}

/// Lets the policies hand in what they still hold.
template <bool OnlyDevices = false, profiler_like Profiler>
void call_on_flush(Profiler& profiler) {
  access::core(profiler).objects.for_each([&]<class Policy>([[maybe_unused]] Policy& object) {
    constexpr bool is_asked = !OnlyDevices || policy_of_kind<Policy, kind::device>;
    if constexpr (is_asked && requires { object.on_flush(profiler); }) object.on_flush(profiler);
  });
}

/// Calls `write(sink, live)` for every sink, and returns the first failure.
template <profiler_like Profiler, class Write>
status run_sinks(Profiler& profiler, Write write) {
  auto& core = access::core(profiler);
  core.notice_fork();
  const auto flush = [&] {
    call_on_flush(profiler);
    live_source live{profiler};
    const auto write_all = [&] {
      status first;
      core.objects.for_each([&]<class Policy>([[maybe_unused]] Policy& sink) {
        if constexpr (sink_policy<Policy>) {
          if constexpr (has_os && requires { sink.forked(); }) {
            if (core.forked.load()) sink.forked();
          }
          const status written = write(sink, std::as_const(live));
          if (first) first = written;
        }
      });
      return first;
    };
    if constexpr (any_drains(typename Profiler::setup_type::all{})) {
      return live.drain(write_all);
    } else {
      return write_all();
    }
  };
  return exclusively(core.flushing, flush);
}

}  // namespace brickprof::inline v1::detail
