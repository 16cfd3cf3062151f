#pragma once
// What a macro knows of its brick at compile time.

#include <cstdint>
#include <type_traits>

#include <brickprof/basic_profiler.hpp>
#include <brickprof/detail/dormant_scope.hpp>

namespace brickprof::inline v1::detail {

/// The setup of a profiler or of a scope, however it is referred to.
template <class Owner>
using setup_of = typename std::remove_cvref_t<Owner>::setup_type;

template <class Owner>
inline constexpr bool is_on = setup_of<Owner>::on;

template <class Owner, class Guard>
using guard_of = std::conditional_t<is_on<Owner>, Guard, off_scope<setup_of<Owner>>>;

template <class Owner>
using tag_of = guard_of<Owner, typename std::remove_cvref_t<Owner>::tag_type>;

template <class Owner>
using span_of = guard_of<Owner, typename std::remove_cvref_t<Owner>::span_type>;

template <class Argument, class Plain = std::remove_cvref_t<Argument>>
using passed_as =
    std::conditional_t<std::is_scalar_v<Plain>, Plain, const std::remove_reference_t<Argument>&>;

/// A site's key is 0 for a run-time name, a slot plus one, or the hash of text that is not listed.
inline constexpr std::uint64_t run_time_key = 0;

template <class Owner, class Name>
constexpr std::uint64_t site_key(const Name& name) noexcept {
  using list = typename setup_of<Owner>::bricks;
  static_assert(
      brick_name<Name, list>,
      "brickprof: a brick is named by an id of the profiler's own list, by text, or by brickprof::named");
  if constexpr (text_like<Name>) {
    const std::uint64_t hash = hash_of(view_of(name));
    const std::uint32_t slot = list::index_of(view_of(name), hash);
    return slot == no_slot ? hash : slot + 1;
  } else if constexpr (std::same_as<Name, typename list::id>) {
    return list::index_of(name) + 1;
  } else {
    return run_time_key;
  }
}

template <class Owner, std::uint64_t Key>
struct site {
  using setup = setup_of<Owner>;
  static constexpr bool is_listed = Key != run_time_key && Key < hash_mark;
  static constexpr auto slot = static_cast<std::uint32_t>(Key - 1);
  static constexpr bool on = setup::on && !(is_listed && setup::excludes_slot(slot));

  using plain_scope = std::conditional_t<on, scope<setup>, off_scope<setup>>;
  using block_scope =
      std::conditional_t<on && is_listed && setup::is_sampled, dormant_scope<setup>, plain_scope>;
  using named_scope = std::conditional_t<setup::on && !on, dormant_scope<setup>, plain_scope>;

  template <brick_name<typename setup::bricks> Name>
  BRICKPROF_DETAIL_INLINE static constexpr auto key([[maybe_unused]] const Name& name) noexcept {
    if constexpr (is_listed) {
      return known_slot{slot};
    } else if constexpr (Key != run_time_key) {
      return hashed_name{view_of(name).data(), view_of(name).size(), Key};
    } else {
      return key_of<setup>(name);
    }
  }

  /// Whether to open a scope. In a step that is not sampled, a listed brick's call is counted here.
  template <profiler_like Profiler>
  BRICKPROF_DETAIL_INLINE static bool admits(const Profiler& profiler) noexcept {
    if constexpr (on && is_listed && setup::is_sampled) {
      if (try_count(access::core(profiler), known_slot{slot})) [[likely]] {
        return false;
      }
    }
    return profiler.enabled();
  }

  /// The macro has seen that recording is on, so these do not look again.
  template <class Scope, profiler_like Profiler, brick_name<typename setup::bricks> Name>
  BRICKPROF_DETAIL_INLINE static Scope open(Profiler& profiler, const Name& name) noexcept {
    static_assert(!std::is_const_v<Profiler>, "brickprof: recording needs a profiler that is not const");
    if constexpr (on) return Scope{access::core(profiler), key(name)};
    return {};
  }

  template <class Scope, profiler_like Profiler, brick_name<typename setup::bricks> Name>
  BRICKPROF_DETAIL_INLINE static Scope open(Profiler& profiler, const Name& name, const work& done) noexcept {
    static_assert(!std::is_const_v<Profiler>, "brickprof: recording needs a profiler that is not const");
    if constexpr (on) return Scope{access::core(profiler), key(name), done};
    return {};
  }

  /// A scope that is closed, and from which `next` can go on.
  template <profiler_like Profiler>
  BRICKPROF_DETAIL_INLINE static named_scope idle([[maybe_unused]] Profiler& profiler) noexcept {
    if constexpr (setup::on) return named_scope{access::core(profiler)};
    return {};
  }
};

/// Ends a scope or a span without converting its duration.
template <class Timer>
  requires requires(Timer& timer) { timer.close(); }
BRICKPROF_DETAIL_INLINE void stop(Timer& timer) noexcept {
  timer.close();
}

template <class Timer>
  requires requires(Timer& timer) { timer.close(); }
BRICKPROF_DETAIL_INLINE void stop(Timer& timer, const work& done) noexcept {
  if constexpr (requires { timer.annotate(done); }) {
    timer.annotate(done);
    timer.close();
  } else {
    timer.stop(done);
  }
}

template <class Timer>
  requires requires(Timer& timer) { timer.close(); }
void stop(Timer& timer, const work& done, std::initializer_list<arg> arguments) noexcept {
  timer.stop(done, arguments);
}

}  // namespace brickprof::inline v1::detail
