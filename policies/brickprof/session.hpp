#pragma once
/// \file
/// Sessions. It brings `<brickprof/report.hpp>` and `global` with it, so include it in one file only.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/detail/per_process.hpp>
#include <brickprof/global.hpp>
#include <brickprof/report.hpp>
#include <brickprof/session/environment.hpp>
#include <brickprof/session/options.hpp>
#include <brickprof/session/run.hpp>
#include <brickprof/uncounted.hpp>

namespace brickprof::inline v1 {

/// Decides when a profiler records, and reports when that is over. Any thread may call it.
///
/// Starting resets the profiler; ending disables it, writes `session_options::output` and runs the sinks.
/// The constructor and the destructor have no caller to tell of a failure, and print it on standard error.
/// One session at a time runs on a profiler, which must outlive it. `More` adds formats, as for `save`.
template <profiler_like Profiler = global_profiler, file_format... More>
class session final : private step_watcher {
  using run = detail::session_run<Profiler, More...>;

 public:
  /// Profiles `global` if the environment asks for it.
  session()
    requires std::same_as<Profiler, global_profiler>
      : session(global, {.opt_in = true}, More{}...) {}

  /// The last arguments only name formats: `session{prof, {.output = "a.pftrace"}, format::perfetto{}}`.
  session(Profiler& profiler, session_options options, const More&... /*formats*/)
      : profiler_(profiler), options_(std::move(options)) {
    if constexpr (Profiler::compiled_in) {
      const uncounted_allocations own;
      id_ = ++detail::sessions_made;
      is_on_ = detail::apply_environment(options_);
      if (current(false) != nullptr && options_.start) {  // Made now, so that a child knows that it is one.
        const status started = start();
        tell(started ? failure() : started);
      } else if (profiler_.watch_steps(*this)) {  // Unless another session is using it.
        profiler_.disable();
        profiler_.unwatch_steps(*this);
      }
    }
  }

  explicit session(Profiler& profiler) : session(profiler, {}, More{}...) {}

  session(const session&) = delete;
  session& operator=(const session&) = delete;

  /// Stops it if need be.
  ~session() {
    if constexpr (Profiler::compiled_in) {
      const uncounted_allocations own;
      run* const last = current(false);
      if (last != nullptr && last->needs_stop()) tell(last->stop());
      profiler_.unwatch_steps(*this);
      run_.destroy();
    }
  }

  /// \name Transitions. A wrong one changes nothing and returns `errc::wrong_state`.
  /// @{

  /// From idle or stopped. A file that cannot be written does not keep it from starting: see `failure`.
  status start() {
    return with_run(unless_off(), [](auto& live) { return live.start(); });
  }

  status pause() {
    return with_run(unless_off(), [](auto& live) { return live.change_to(session_state::paused); });
  }

  status resume() {
    return with_run(unless_off(), [](auto& live) { return live.change_to(session_state::running); });
  }

  /// From running or paused, or once after the session has ended itself. Returns `failure()`. What could
  /// not be written is still in `history()` and in the profiler.
  status stop() {
    return with_run(unless_off(), [](auto& live) { return live.stop(); }, false);
  }

  /// @}

  /// Streams, samples, or ends the session, if that is due. Only `threading::single` needs it, between
  /// steps that are far apart: with other policies the session has a thread for this.
  void poll() {
    with_run(false, [](auto& live) { return live.poll().has_value(); });
  }

  [[nodiscard]] session_state state() const {
    return with_run(session_state::off, [](auto& live) { return live.state(); });
  }

  /// The first thing that went wrong since `start`, or success.
  status failure() const {
    return with_run(unless_off(), [](auto& live) { return live.failure(); });
  }

  /// Copies of the latest finished profiles, oldest first.
  [[nodiscard]] std::vector<profile> history() const {
    return with_run(std::vector<profile>{}, [](auto& live) { return live.history(); });
  }

  [[nodiscard]] const std::string& name() const noexcept { return options_.name; }

  /// Counts the process's sessions from 1. It is 0 when compiled out.
  [[nodiscard]] std::uint64_t id() const noexcept { return id_; }

 private:
  void on_step() noexcept override {
    with_run(false, [](auto& live) { return live.on_step(), true; });
  }

  status unless_off() const noexcept {
    return is_on_ ? status{errc::unavailable, {"no memory for the session"}} : status{};
  }

  /// `going_on` is false where a forked child is about to stop, and needs no thread.
  run* current(bool going_on) const noexcept {
    if (!is_on_) return nullptr;
    const auto adopt = [&](run& fresh, const run* parent) {
      if (parent != nullptr)
        static_cast<void>(detail::without_throwing([&] { fresh.inherit(*parent, going_on); }));
    };
    return run_.get(adopt, profiler_, watcher_, options_);
  }

  template <class Result, class Use>
  Result with_run(Result otherwise, [[maybe_unused]] Use use, [[maybe_unused]] bool going_on = true) const {
    if constexpr (Profiler::compiled_in) {
      const uncounted_allocations own;
      if (run* const live = current(going_on)) return use(*live);
    }
    return otherwise;
  }

  void tell(const status& outcome) {
    if (outcome || std::string_view{outcome.message()} == told_.message()) return;
    told_ = outcome;
    detail::warn(outcome.message());
  }

  Profiler& profiler_;
  step_watcher& watcher_ = *this;
  session_options options_;
  mutable detail::per_process<run> run_;
  status told_;
  std::uint64_t id_ = 0;
  bool is_on_ = false;
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
