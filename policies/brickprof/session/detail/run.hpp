#pragma once
// A session's state machine, within one process.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include <brickprof/detail/chrono.hpp>
#include <brickprof/session/detail/files.hpp>
#include <brickprof/session/detail/subject.hpp>
#include <brickprof/session/detail/system_sampler.hpp>
#include <brickprof/session/detail/timer_thread.hpp>
#include <brickprof/session/options.hpp>

namespace brickprof::inline v1::detail {

/// Reporting allocates and runs the user's sinks, and a session does it inside steps and destructors.
template <std::invocable Act>
status without_throwing(Act act) noexcept {
#if __cpp_exceptions
  try {
    act();
  } catch (const std::exception& error) {
    return status{errc::write_failed, {"cannot report: ", error.what()}};
  } catch (...) {
    return status{errc::write_failed, {"cannot report: a sink threw"}};
  }
#else
  act();
#endif
  return {};
}

class session_run {
  using nanoseconds = std::chrono::nanoseconds;

 public:
  session_run(session_subject& profiler, step_watcher& watcher, const session_options& options,
              unload_blocker keep_loaded) noexcept
      : profiler_(profiler), watcher_(watcher), options_(options), keep_loaded_(keep_loaded) {}

  /// In a forked child, goes on from where the parent was. The parent's locks may be held for ever and its
  /// containers half changed, so only its numbers are read.
  void inherit(const session_run& parent, bool with_thread) {
    const std::lock_guard held{mutex_};
    forked_ = true;
    at_ = parent.at_;
    state_ = parent.state_.load();
    steps_left_ = parent.steps_left_.load();
    profiler_.after_fork();
    if (!is_active()) return;
    sampler_.restart();
    if (at_.now == phase::record) files_.emplace(profiler_, options_, at_.profiles + 1, true, at_.origin);
    set_switch();
    if (with_thread) start_thread();
  }

  status start() {
    const std::lock_guard calling{control_};
    if (is_active()) return refuse("start");
    release();
    if (!profiler_.watch_steps(watcher_))
      return status{errc::wrong_state, {"cannot start the session: another is running on this profiler"}};
    const std::lock_guard held{mutex_};
    at_ = {.profiles = at_.profiles, .started = reading()};
    state_ = session_state::running;
    failure_ = {};
    guarded([&] {
      enter(phase::skip);
      start_thread();
    });
    return {};
  }

  /// `running` or `paused`, from the other.
  status change_to(session_state next) {
    const std::lock_guard held{mutex_};
    if (!is_active() || state_ == next) return refuse(next == session_state::paused ? "pause" : "resume");
    state_ = next;
    sampler_.restart();
    set_switch();
    return {};
  }

  status stop() {
    const std::lock_guard calling{control_};
    std::unique_lock held{mutex_};
    if (!is_active() && !at_.ended_itself) return refuse("stop");
    if (is_active()) end();
    at_.ended_itself = false;
    held.unlock();
    release();
    return failure();
  }

  /// Most steps take no lock, so a thread that is writing a trace does not hold them up.
  void on_step() noexcept {
    if (!is_active()) return;
    if (state_ == session_state::running && count_step()) {
      const std::lock_guard held{mutex_};
      if (is_active() && steps_left_ == 0) guarded([&] { next_phase(); });
    }
    if (has_thread_ ? options_.max_duration.count() <= 0 : !has_timers()) return;
    if (const std::unique_lock held{mutex_, std::try_to_lock}) do_what_is_due(!has_thread_);
  }

  /// Returns the time until more is due, if anything will be.
  std::optional<nanoseconds> poll() {
    const std::lock_guard held{mutex_};
    return do_what_is_due(true);
  }

  [[nodiscard]] session_state state() const noexcept { return state_; }

  [[nodiscard]] status failure() const {
    const std::lock_guard held{mutex_};
    return failure_ && files_ ? files_->failure() : failure_;
  }

  [[nodiscard]] std::vector<profile> history() const {
    const std::lock_guard held{mutex_};
    return {history_.begin(), history_.end()};
  }

  /// Whether `stop` is still to be called.
  [[nodiscard]] bool needs_stop() const {
    const std::lock_guard held{mutex_};
    return is_active() || at_.ended_itself;
  }

 private:
  enum class phase : std::uint8_t { skip, warm_up, record };

  struct position {
    std::uint64_t profiles = 0;  // Finished by this object, over all of its starts.
    std::uint64_t started = 0;
    std::uint64_t rounds = 0;
    std::uint64_t origin = 0;
    nanoseconds sampled = {};
    nanoseconds streamed = {};
    phase now = phase::skip;
    bool ended_itself = false;
  };

  [[nodiscard]] bool is_active() const noexcept {
    const session_state seen = state_;
    return seen == session_state::running || seen == session_state::paused;
  }

  [[nodiscard]] bool samples() const noexcept { return options_.sample_interval.count() > 0; }

  [[nodiscard]] bool has_timers() const noexcept {
    return options_.max_duration.count() > 0 || samples() ||
           (traits_.has_events && options_.stream_interval.count() > 0 && !options_.output.empty());
  }

  status refuse(std::string_view call) const {
    return status{errc::wrong_state, {"cannot ", call, " a session that is ", to_string(state_)}};
  }

  template <std::invocable Act>
  void guarded(Act act) noexcept {
    keep_first(failure_, without_throwing(act));
  }

  // The profiler's clock, so that a manual one drives the session too; but threads share no CPU clock.
  std::uint64_t reading() const noexcept {
    return traits_.has_shared_clock ? profiler_.now() : clock::steady::now();
  }

  nanoseconds elapsed() const noexcept {
    const std::uint64_t ticks = ticks_between(at_.started, reading());
    return nanoseconds{traits_.has_shared_clock ? profiler_.scale().to_ns(ticks) : ticks};
  }

  /// Without a thread, what is due is done at steps and by `poll`.
  void start_thread() {
    if (!traits_.is_concurrent || !has_timers()) return;
    keep_loaded_();  // Or dlclose could wait for the thread while it waits for the loader's lock.
    has_thread_ = thread_.start([this] { return poll(); });
  }

  /// Both calls wait for threads that may want `mutex_`.
  void release() {
    thread_.stop();
    profiler_.unwatch_steps(watcher_);
  }

  /// True for the one caller that takes a phase's last step.
  bool count_step() noexcept {
    std::uint64_t left = steps_left_;
    while (left != 0 && !steps_left_.compare_exchange_weak(left, left - 1)) {
    }
    return left == 1;
  }

  void set_switch() noexcept {
    const bool records = state_ == session_state::running && at_.now != phase::skip;
    records ? profiler_.enable() : profiler_.disable();
    // A tag that is set around the loop must still be there when recording starts.
    const step_schedule& plan = options_.schedule;
    profiler_.set_scheduled(state_ == session_state::running &&
                            (plan.skip | plan.warm_up | plan.record) != 0);
  }

  void enter(phase next) {
    const step_schedule& plan = options_.schedule;
    if (next == phase::skip && plan.skip == 0) next = phase::warm_up;
    if (next == phase::warm_up && plan.warm_up == 0) next = phase::record;
    at_.now = next;
    steps_left_ = next == phase::skip ? plan.skip : next == phase::warm_up ? plan.warm_up : plan.record;
    profiler_.disable();
    if (next != phase::skip) profiler_.reset();
    if (next == phase::record) {
      at_.origin = profiler_.now();
      files_.emplace(profiler_, options_, at_.profiles + 1, forked_, at_.origin);
      files_->stream();  // A bad path shows now, and a kill from here on leaves a trace that opens.
      sampler_.restart();
    }
    set_switch();
  }

  void next_phase() {
    if (at_.now != phase::record) {
      enter(at_.now == phase::skip ? phase::warm_up : phase::record);
    } else if (at_.rounds + 1 == options_.schedule.repeat) {
      return end_itself();
    } else {
      finish_profile();
      enter(phase::skip);
    }
    profiler_.begin_step();
  }

  std::optional<nanoseconds> do_what_is_due(bool with_chores) noexcept {
    if (!is_active()) return std::nullopt;
    const nanoseconds now = elapsed();
    nanoseconds wait = options_.max_duration.count() > 0 ? options_.max_duration - now : nanoseconds::max();
    if (wait.count() <= 0) {
      end_itself();
      return std::nullopt;
    }
    const auto every = [&](nanoseconds interval, nanoseconds& last, auto act) {
      if (!with_chores || interval.count() <= 0) return;
      if (now - last >= interval) {
        last = now - now % interval;
        if (files_) guarded(act);
      }
      wait = std::min(wait, interval - (now - last));
    };
    every(options_.sample_interval, at_.sampled, [&] { sampler_.sample(profiler_); });
    every(options_.stream_interval, at_.streamed, [&] { files_->stream(); });
    return wait;
  }

  void end_itself() noexcept {
    end();
    at_.ended_itself = true;
  }

  void end() noexcept {
    if (files_) {
      finish_profile();
    } else if (at_.rounds == 0 && !forked_) {
      keep_first(failure_, status{errc::missing_data,
                                  {"the session ended before its schedule had recorded "
                                   "a step: lower skip or warm_up"}});
    }
    state_ = session_state::stopped;
    set_switch();
  }

  void finish_profile() noexcept {
    guarded([&] {
      if (files_ && (!forked_ || files_->has_streamed() || has_recorded())) report();
    });
    if (files_) keep_first(failure_, files_->failure());
    files_.reset();
    ++at_.rounds;
  }

  /// A child that only runs another program, or exits, has nothing to say.
  bool has_recorded() const {
    const profile seen = profiler_.take_snapshot({});
    return seen.steps.count + seen.bricks.size() + seen.metrics.size() + seen.timeline.events.size() > 0;
  }

  void report() {
    if (samples() && sampler_.owes_sample(options_.sample_interval)) sampler_.sample(profiler_);
    profiler_.disable();
    profiler_.flush_devices();
    files_->stream();
    profile result = profiler_.take_snapshot({.events = !files_->streams()});
    result.name = options_.name;
    result.peaks = options_.peaks;
    if (files_->streams()) result.unavailable.emplace("timeline", "its events were streamed to a trace");
    if (samples()) system_sampler::explain_gaps(result);
    ++at_.profiles;
    guarded([&] { files_->finish(result); });
    history_.push_back(std::move(result));
    if (history_.size() > options_.history) history_.pop_front();
    keep_first(failure_, profiler_.flush(options_.peaks));
  }

  session_subject& profiler_;
  const subject_traits traits_ = profiler_.traits();
  step_watcher& watcher_;
  const session_options& options_;
  unload_blocker keep_loaded_;
  std::mutex control_;        // Orders `start` and `stop`, which must let go of `mutex_` half-way.
  mutable std::mutex mutex_;  // Guards what follows, and every change of the atomics but counting a step.
  std::atomic<session_state> state_{session_state::idle};
  std::atomic<std::uint64_t> steps_left_{0};
  std::atomic<bool> has_thread_{false};
  bool forked_ = false;
  position at_;
  status failure_;
  std::optional<session_files> files_;  // While it records for a profile.
  std::deque<profile> history_;
  system_sampler sampler_;
  timer_thread thread_;
};

}  // namespace brickprof::inline v1::detail
