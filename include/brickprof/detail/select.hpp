#pragma once
// Sorts a profiler's arguments by kind, and stops each misuse at one message.

#include <concepts>
#include <cstddef>
#include <type_traits>

#include <boost/hana/basic_tuple.hpp>

#include <brickprof/concepts.hpp>
#include <brickprof/options.hpp>

namespace brickprof::inline v1::detail {

namespace hana = boost::hana;

// Roles: a profiler has at most one policy in each.
template <class Policy>
concept clock_role = policy_of_kind<Policy, kind::clock>;
template <class Policy>
concept threading_role = policy_of_kind<Policy, kind::threading>;
template <class Policy>
concept switch_role = policy_of_kind<Policy, kind::option> && requires { Policy::is_on; };
template <class Policy>
concept names_role = policy_of_kind<Policy, kind::option> && requires { Policy::name_count; };

template <class Policy>
concept sampler_role = policy_of_kind<Policy, kind::storage> && Policy::samples_steps;

enum class policy_role { none, clock, threading, totals, events, on_off, names, sampler };

template <class Policy>
inline constexpr policy_role role_of = clock_role<Policy>       ? policy_role::clock
                                       : threading_role<Policy> ? policy_role::threading
                                       : totals_storage<Policy> ? policy_role::totals
                                       : event_storage<Policy>  ? policy_role::events
                                       : switch_role<Policy>    ? policy_role::on_off
                                       : names_role<Policy>     ? policy_role::names
                                       : sampler_role<Policy>   ? policy_role::sampler
                                                                : policy_role::none;

template <class A, class B>
inline constexpr bool same_template = std::same_as<A, B>;
template <template <class...> class Template, class... A, class... B>
inline constexpr bool same_template<Template<A...>, Template<B...>> = true;
template <template <auto...> class Template, auto... A, auto... B>
inline constexpr bool same_template<Template<A...>, Template<B...>> = true;

/// A policy whose template mixes kinds of parameter, or has several spellings, names a `family` instead.
template <class A, class B>
concept same_family = std::same_as<typename A::family, typename B::family>;

template <class Newer, class Older>
concept replaces = (role_of<Newer> != policy_role::none && role_of<Newer> == role_of<Older>) ||
                   same_family<Newer, Older> || same_template<Newer, Older>;

// Hana works on values, and these stand for the policies.
template <class Policy>
struct token {
  using type = Policy;
};

template <class... A, class... B>
policies<A..., B...> operator+(policies<A...>, policies<B...>) {
  return {};
}

/// The policies that pass a test, as a bundle. Including `hana::filter` or `hana::fold_left` would add a
/// twentieth or more to the compile time of an instrumented file.
template <class Test, class... Policies>
using those =
    decltype((policies<>{} + ... +
              std::conditional_t<Test::template value<Policies>, policies<Policies>, policies<>>{}));

struct is_recorder {
  template <class Policy>
  static constexpr bool value = storage_policy<Policy> || probe_policy<Policy>;
};

struct is_loose {
  template <class Policy>
  static constexpr bool value = !policy_of_kind<Policy, kind::bundle>;
};

template <class... Newer>
struct survives {
  template <class Older>
  static constexpr bool value = !(replaces<Newer, Older> || ...);
};

/// Any sink puts the default sink out of work.
template <class... Given>
struct still_needed {
  template <class Default>
  static constexpr bool value =
      policy_of_kind<Default, kind::sink> ? !(policy_of_kind<Given, kind::sink> || ...)
                                          : survives<Given...>::template value<Default>;
};

template <template <class...> class Keep, class... Older, class... Newer>
auto overlay(policies<Older...>, policies<Newer...> newer) {
  return decltype(those<Keep<Newer...>, Older...>{} + newer){};
}

template <class... Given>
auto flatten(policies<Given...> given);

template <class... Older, class Next>
auto operator|(policies<Older...> older, token<Next>) {
  if constexpr (policy_of_kind<Next, kind::bundle>) {
    return overlay<survives>(older, flatten(typename Next::members{}));
  } else {
    return older;
  }
}

/// The bundles laid over one another in order, and the loose policies over them all.
template <class... Given>
auto flatten([[maybe_unused]] policies<Given...> given) {
  if constexpr ((is_loose::value<Given> && ...)) {
    return given;
  } else {
    return overlay<survives>((policies<>{} | ... | token<Given>{}), those<is_loose, Given...>{});
  }
}

template <class... Policies>
consteval std::size_t position_of_role(policy_role wanted) {
  std::size_t at = 0;
  static_cast<void>(((role_of<Policies> != wanted && ++at != 0) && ...));
  return at;
}

/// `void` if no policy has the role.
template <policy_role Role, class... Policies>
struct first_in_role {
  static constexpr std::size_t at = position_of_role<Policies...>(Role);
  using tokens = hana::basic_tuple<token<Policies>..., token<void>>;
  using type = typename std::remove_cvref_t<decltype(hana::at_c<at>(tokens{}))>::type;
};

template <class Sink>
concept timeline_sink = policy_of_kind<Sink, kind::sink> && Sink::needs_events;

template <class Policy>
concept leaves_totals_to_events = totals_storage<Policy> && Policy::derives_from_events;

template <class Policy, class... Policies>
inline constexpr bool given_once = (0 + ... + int{std::same_as<Policy, Policies>}) == 1;

/// True if the policies make a profiler. Otherwise one assertion has said why not.
template <class... Policies>
consteval bool check(policies<Policies...>) {
  constexpr bool all_policies = (policy<Policies> && ...);
  static_assert(all_policies,
                "brickprof: an argument after the bricks is not a policy; a policy of your own needs "
                "`using policy_kind = brickprof::kind::...;`");
  constexpr auto at_most_one = []([[maybe_unused]] policy_role wanted) {
    return (0 + ... + int{role_of<Policies> == wanted}) <= 1;
  };
  constexpr bool one_clock = at_most_one(policy_role::clock);
  static_assert(one_clock, "brickprof: two clocks; keep one");
  constexpr bool one_threading = at_most_one(policy_role::threading);
  static_assert(one_threading, "brickprof: two threading policies; keep one");
  constexpr bool one_totals = at_most_one(policy_role::totals);
  static_assert(one_totals, "brickprof: two kinds of totals; keep storage::totals or storage::lean_totals");
  constexpr bool one_timeline = at_most_one(policy_role::events);
  static_assert(one_timeline, "brickprof: two event storages; keep one storage::ring or storage::buffer");
  constexpr bool one_of_each_option = at_most_one(policy_role::on_off) && at_most_one(policy_role::names) &&
                                      at_most_one(policy_role::sampler);
  static_assert(one_of_each_option,
                "brickprof: sample_steps<>, enabled<> or dynamic_names<> is given twice; keep one");
  constexpr bool distinct =
      ((role_of<Policies> != policy_role::none || given_once<Policies, Policies...>) && ...);
  static_assert(distinct, "brickprof: the same policy is given twice; keep one");
  // Compiled out, anything goes: `preset::off` must be able to stand in for any other preset.
  constexpr bool is_off = (std::same_as<Policies, switched_off> || ...);
  constexpr bool events_kept = is_off ||
                               !((timeline_sink<Policies> || leaves_totals_to_events<Policies>) || ...) ||
                               (event_storage<Policies> || ...);
  static_assert(events_kept,
                "brickprof: storage::no_totals or a timeline sink needs events; add storage::ring<N> or "
                "storage::buffer<N>");

  constexpr bool clock_fits = ((!clock_role<Policies> || clock_policy<Policies>) && ...);
  static_assert(clock_fits,
                "brickprof: a clock needs a static name, a noexcept now() that returns a 32- or 64-bit "
                "unsigned integer, and a noexcept ticks_per_second(); see brickprof::clock_policy");
  constexpr bool threading_fits = ((!threading_role<Policies> || threading_policy<Policies>) && ...);
  static_assert(
      threading_fits,
      "brickprof: a threading policy needs `concurrent` and a state<Context, Shard> with context(), "
      "shard(context), for_each_context and for_each_shard; see brickprof::threading_policy");
  constexpr bool recorders_fit =
      ((!(policy_of_kind<Policies, kind::storage> || policy_of_kind<Policies, kind::probe>) ||
        recorder<Policies>) &&
       ...);
  static_assert(recorders_fit,
                "brickprof: a storage or a probe needs a shard<Config> with a noexcept clear(); "
                "see brickprof::recorder");
  return all_policies && one_clock && one_threading && one_totals && one_timeline && one_of_each_option &&
         distinct && events_kept && clock_fits && threading_fits && recorders_fit;
}

/// The given policies with the defaults that they leave standing. After a misuse it is the defaults alone,
/// so that no second error follows the first.
template <class Defaults, class... Given>
auto select() {
  using flat = decltype(flatten(policies<Given...>{}));
  if constexpr (check(flat{})) {
    return overlay<still_needed>(typename Defaults::members{}, flat{});
  } else {
    return typename Defaults::members{};
  }
}

}  // namespace brickprof::inline v1::detail
