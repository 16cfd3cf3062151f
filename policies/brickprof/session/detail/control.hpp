#pragma once
// What a session does, for any profiler.

#include <cstdint>
#include <vector>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/detail/per_process.hpp>
#include <brickprof/session/detail/subject.hpp>
#include <brickprof/session/options.hpp>
#include <brickprof/step_watcher.hpp>

namespace brickprof::inline v1::detail {

class session_run;

/// Its functions are those of `session`. It follows the process through forks, with a run for each.
class session_control final : private step_watcher {
 public:
  /// Applies the environment to `options`. It and the subject outlive this object.
  BRICKPROF_DETAIL_API session_control(session_subject& profiler, session_options& options,
                                       unload_blocker keep_loaded);
  session_control(const session_control&) = delete;
  session_control& operator=(const session_control&) = delete;
  BRICKPROF_DETAIL_API ~session_control();

  BRICKPROF_DETAIL_API status start();
  BRICKPROF_DETAIL_API status change_to(session_state next);
  BRICKPROF_DETAIL_API status stop();
  BRICKPROF_DETAIL_API void poll();
  [[nodiscard]] BRICKPROF_DETAIL_API session_state state() const;
  BRICKPROF_DETAIL_API status failure() const;
  [[nodiscard]] BRICKPROF_DETAIL_API std::vector<profile> history() const;
  [[nodiscard]] std::uint64_t id() const noexcept { return id_; }

 private:
  // Inline, so that the vtable is the same kind of symbol with and without the library.
  void on_step() noexcept override { count_step(); }
  BRICKPROF_DETAIL_API void count_step() noexcept;

  /// Null if the session is off, or without memory. `going_on` is false where a forked child is about to
  /// stop, and needs no thread.
  BRICKPROF_DETAIL_API session_run* current(bool going_on = true) const noexcept;
  /// What a call returns when there is no run.
  BRICKPROF_DETAIL_API status without_run() const noexcept;
  BRICKPROF_DETAIL_API void warn_once(const status& outcome);

  session_subject& profiler_;
  step_watcher& watcher_ = *this;
  const session_options& options_;
  unload_blocker keep_loaded_;
  mutable per_process<session_run> run_;
  status told_;
  std::uint64_t id_ = 0;
  bool is_on_ = false;
};

/// Stands for both the subject and the control where the profiler is compiled out.
struct no_session {
  template <class... Unused>
  constexpr explicit no_session(const Unused&... /*arguments*/) noexcept {}

  static status start() { return {}; }
  static status change_to(session_state /*next*/) { return {}; }
  static status stop() { return {}; }
  static void poll() {}
  static session_state state() { return session_state::off; }
  static status failure() { return {}; }
  static std::uint64_t id() noexcept { return 0; }
};

}  // namespace brickprof::inline v1::detail

#if !BRICKPROF_COMPILED
#include <brickprof/session/detail/control_inl.hpp>
#endif
