#pragma once
// Runs that are written down event by event, so that every time is exact.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <range/v3/algorithm/find.hpp>

#include <brickprof/analysis/analyze.hpp>
#include <brickprof/profile/from_events.hpp>

#include "support/catch.hpp"

namespace analysis_tests {

namespace bp = brickprof;
using kind = bp::finding_kind;

inline constexpr std::uint64_t us = 1000;
inline constexpr std::uint64_t ms = 1000 * us;

class workload {
 public:
  /// Later calls are this thread's, which has a clock of its own.
  workload& on_thread(std::uint32_t id) {
    thread_ = id;
    return *this;
  }

  /// Later events are in this process, and on this device.
  workload& at(std::uint32_t process, std::uint16_t device = 0) {
    process_ = process;
    device_ = device;
    return *this;
  }

  /// Later events have this phase.
  workload& in_phase(std::string_view name) {
    phase_ = name;
    return *this;
  }

  /// The thread does nothing until then.
  workload& rest_until(std::uint64_t time) {
    now_[thread_] = time;
    return *this;
  }

  /// Takes `self_ns`, and then whatever `inside` takes.
  workload& call(std::string_view name, std::uint64_t self_ns, std::string_view category = {},
                 const std::function<void()>& inside = {}) {
    const std::size_t at = run_.timeline.events.size();
    add(bp::event_kind::scope, name, now_[thread_], 0, category);
    now_[thread_] += self_ns;
    if (inside) inside();
    run_.timeline.events[at].duration = now_[thread_] - run_.timeline.events[at].start;
    return *this;
  }

  workload& step() {
    add(bp::event_kind::step, bp::step_name, step_start_, now_[thread_] - step_start_);
    run_.timeline.events.back().amount = 1;
    step_start_ = now_[thread_];
    return *this;
  }

  workload& add(bp::event_kind what, std::string_view name, std::uint64_t start, std::uint64_t duration,
                std::string_view category = {}) {
    bp::event_view event;
    event.kind = what;
    event.name = name;
    event.category = category;
    event.start = start;
    event.duration = duration;
    event.thread = thread_;
    event.process = process_;
    event.device = device_;
    const bp::argument_view tag{"phase", bp::value_type::text, 0, phase_, bp::argument_role::tag};
    event.arguments = {&tag, phase_.empty() ? 0U : 1U};
    run_.timeline.add(event);
    return *this;
  }

  [[nodiscard]] bp::profile done() const {
    bp::profile result = run_;
    bp::derive_from_events(result);
    return result;
  }

 private:
  bp::profile run_;
  std::uint32_t thread_ = 0;
  std::uint32_t process_ = 0;
  std::uint16_t device_ = 0;
  std::string phase_;
  std::map<std::uint32_t, std::uint64_t> now_;
  std::uint64_t step_start_ = 0;
};

/// 100 steps of four bricks, each of 100 us, and of whatever `fault` adds to a step.
inline workload decoder(const std::function<void(workload&, int)>& fault = {}) {
  workload run;
  for (int step = 0; step < 100; ++step) {
    for (const char* name : {"Norm", "Attention", "Ffn", "Head"}) run.call(name, 100 * us);
    if (fault) fault(run, step);
    run.step();
  }
  return run;
}

inline bp::brick_stats& row(bp::brick_table& table, std::string_view name) {
  const auto found = ranges::find(table.bricks, name, &bp::brick_stats::name);
  REQUIRE(found != table.bricks.end());
  return *found;
}

/// "kind:brick kind:brick", in rank order.
inline std::string listed(const bp::profile& run, const bp::analysis_options& options = {}) {
  std::string list;
  for (const bp::finding& found : bp::analyze(run, options).findings) {
    list.append(list.empty() ? "" : " ").append(to_string(found.kind)).append(":").append(found.brick);
  }
  return list;
}

inline bp::finding finding_of(const bp::profile& run, kind wanted, const bp::analysis_options& options = {}) {
  const bp::analysis answer = bp::analyze(run, options);
  const auto found = ranges::find(answer.findings, wanted, &bp::finding::kind);
  INFO(listed(run, options));
  REQUIRE(found != answer.findings.end());
  CHECK_FALSE(found->suggestion.empty());
  return *found;
}

inline bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

}  // namespace analysis_tests
