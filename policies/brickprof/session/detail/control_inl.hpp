#pragma once

#include <string_view>
#include <vector>

#include <brickprof/session/detail/control.hpp>
#include <brickprof/session/detail/environment.hpp>
#include <brickprof/session/detail/run.hpp>
#include <brickprof/uncounted.hpp>

namespace brickprof::inline v1::detail {

BRICKPROF_DETAIL_API session_control::session_control(session_subject& profiler, session_options& options,
                                                      unload_blocker keep_loaded)
    : profiler_(profiler), options_(options), keep_loaded_(keep_loaded) {
  const uncounted_allocations own;
  id_ = ++sessions_made;
  is_on_ = apply_environment(options);
  if (current(false) != nullptr && options_.start) {  // Made now, so that a child knows that it is one.
    const status started = start();
    warn_once(started ? failure() : started);
  } else if (profiler_.watch_steps(watcher_)) {  // Unless another session is using it.
    profiler_.disable();
    profiler_.unwatch_steps(watcher_);
  }
}

BRICKPROF_DETAIL_API session_control::~session_control() {
  const uncounted_allocations own;
  session_run* const last = current(false);
  if (last != nullptr && last->needs_stop()) warn_once(last->stop());
  profiler_.unwatch_steps(watcher_);
  run_.destroy();
}

BRICKPROF_DETAIL_API status session_control::start() {
  const uncounted_allocations own;
  session_run* const run = current();
  return run != nullptr ? run->start() : without_run();
}

BRICKPROF_DETAIL_API status session_control::change_to(session_state next) {
  const uncounted_allocations own;
  session_run* const run = current();
  return run != nullptr ? run->change_to(next) : without_run();
}

BRICKPROF_DETAIL_API status session_control::stop() {
  const uncounted_allocations own;
  session_run* const run = current(false);
  return run != nullptr ? run->stop() : without_run();
}

BRICKPROF_DETAIL_API void session_control::poll() {
  const uncounted_allocations own;
  if (session_run* const run = current()) run->poll();
}

BRICKPROF_DETAIL_API session_state session_control::state() const {
  const uncounted_allocations own;
  session_run* const run = current();
  return run != nullptr ? run->state() : session_state::off;
}

BRICKPROF_DETAIL_API status session_control::failure() const {
  const uncounted_allocations own;
  session_run* const run = current();
  return run != nullptr ? run->failure() : without_run();
}

BRICKPROF_DETAIL_API std::vector<profile> session_control::history() const {
  const uncounted_allocations own;
  session_run* const run = current();
  return run != nullptr ? run->history() : std::vector<profile>{};
}

BRICKPROF_DETAIL_API void session_control::count_step() noexcept {
  const uncounted_allocations own;
  if (session_run* const run = current()) run->on_step();
}

BRICKPROF_DETAIL_API session_run* session_control::current(bool going_on) const noexcept {
  if (!is_on_) return nullptr;
  const auto adopt = [&](session_run& fresh, const session_run* parent) {
    if (parent != nullptr) static_cast<void>(without_throwing([&] { fresh.inherit(*parent, going_on); }));
  };
  return run_.get(adopt, profiler_, watcher_, options_, keep_loaded_);
}

BRICKPROF_DETAIL_API status session_control::without_run() const noexcept {
  return is_on_ ? status{errc::unavailable, {"no memory for the session"}} : status{};
}

BRICKPROF_DETAIL_API void session_control::warn_once(const status& outcome) {
  if (outcome || std::string_view{outcome.message()} == told_.message()) return;
  told_ = outcome;
  warn(outcome.message());
}

}  // namespace brickprof::inline v1::detail
