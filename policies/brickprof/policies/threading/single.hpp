#pragma once
/// \file
/// No threads.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <concepts>

#include <brickprof/kind.hpp>

/// The threading policies.
namespace brickprof::inline v1::threading {

/// One thread records and reads, or several do in turn under a lock of their own. Everything lies inside
/// the profiler: no heap, no atomics and no system calls. A forked child should call `reset()`.
struct single {
  using policy_kind = kind::threading;
  using rehearsal = single;
  static constexpr bool concurrent = false;

  template <std::default_initializable Context, std::default_initializable Shard>
  class state {
   public:
    static constexpr bool one_context = true;
    static constexpr bool one_shard = true;

    Context& context() noexcept { return context_; }
    Shard* shard(Context& /*context*/) noexcept { return &shard_; }

    template <std::invocable<Context&> Visit>
    void for_each_context(Visit&& visit) {
      visit(context_);
    }

    template <std::invocable<Shard&> Visit>
    void for_each_shard(Visit&& visit) {
      visit(shard_);
    }

   private:
    Context context_{};
    Shard shard_{};
  };
};

}  // namespace brickprof::inline v1::threading

#endif
#include <brickprof/detail/epilogue.hpp>
