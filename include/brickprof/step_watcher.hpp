#pragma once
/// \file
/// How a session learns of steps.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

namespace brickprof::inline v1 {

/// Told of every step, on the thread that took it and after it was recorded, even while recording is off.
/// Several threads may call it at once.
class step_watcher {
 public:
  virtual void on_step() noexcept = 0;

 protected:
  ~step_watcher() = default;
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
