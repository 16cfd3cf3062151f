#pragma once

#include <concepts>
#include <new>
#include <utility>

#include <brickprof/scope.hpp>

namespace brickprof::inline v1::detail {

/// A scope that is usually closed: that of a `BRICKPROF_SCOPE` under `sample_steps`, or the variable of a
/// `BRICKPROF_SCOPE_AS` whose brick `without` leaves out, from which `next` may go on to one that is kept.
///
/// It hands only a temporary to the recording functions, never its own address. So the compiler can follow
/// it everywhere, and drops it whole on each path where it stays closed.
template <profiler_setup Setup>
class dormant_scope {
 public:
  using setup_type = Setup;

  BRICKPROF_DETAIL_INLINE dormant_scope() noexcept : held_() {}
  BRICKPROF_DETAIL_INLINE explicit dormant_scope(engine<Setup>& core) noexcept : held_(core) {}

  template <brick_key<Setup> Key, std::same_as<work>... Work>
  BRICKPROF_DETAIL_INLINE dormant_scope(engine<Setup>& core, Key key, const Work&... done) noexcept {
    scope<Setup> awake{core, key, done...};
    put_back(awake);
  }

  BRICKPROF_DETAIL_INLINE dormant_scope(dormant_scope&& other) noexcept : held_(std::move(other.held_)) {}
  BRICKPROF_DETAIL_INLINE ~dormant_scope() { close(); }

  [[nodiscard]] BRICKPROF_DETAIL_INLINE bool is_open() const noexcept { return held_.is_open(); }
  [[nodiscard]] BRICKPROF_DETAIL_INLINE bool enabled() const noexcept { return held_.enabled(); }

  template <brick_name<typename Setup::bricks> Name>
  BRICKPROF_DETAIL_INLINE void next(const Name& name, const work& done = {}) noexcept {
    scope<Setup> awake = std::move(held_);
    awake.next(name, done);
    put_back(awake);
  }

  BRICKPROF_DETAIL_INLINE void close() noexcept {
    if (is_open()) scope<Setup>{std::move(held_)}.close();
  }

  BRICKPROF_DETAIL_INLINE std::chrono::nanoseconds stop() noexcept {
    return is_open() ? scope<Setup>{std::move(held_)}.stop() : std::chrono::nanoseconds{};
  }

  BRICKPROF_DETAIL_INLINE std::chrono::nanoseconds stop(const work& done,
                                                        std::initializer_list<arg> arguments = {}) noexcept {
    annotate(done);
    for (const arg& each : arguments) annotate(each);
    return stop();
  }

  BRICKPROF_DETAIL_INLINE void annotate(const work& done) noexcept { held_.annotate(done); }

  template <class... Notes>
    requires(std::is_class_v<Notes> && ...)
  BRICKPROF_DETAIL_INLINE void annotate(const Notes&... notes) noexcept {
    if (!is_open()) return;
    scope<Setup> awake = std::move(held_);
    awake.annotate(notes...);
    put_back(awake);
  }

 private:
  BRICKPROF_DETAIL_INLINE void put_back(scope<Setup>& awake) noexcept {
    ::new (&held_) scope<Setup>{std::move(awake)};
  }

  union {  // So that its destructor, which would take its address, never runs.
    scope<Setup> held_;
  };
};

}  // namespace brickprof::inline v1::detail
