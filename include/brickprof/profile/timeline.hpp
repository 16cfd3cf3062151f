#pragma once
/// \file
/// A profile's events.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/stats.hpp>
#include <brickprof/source.hpp>

namespace brickprof::inline v1 {

/// What the events of one name share.
struct event_label {
  std::string name;
  std::string category = {};
  std::string unit = {};
};

/// An owned `argument_view`.
struct argument {
  std::string key;
  value_type type = value_type::signed_integer;
  std::uint64_t bits = 0;
  std::string text = {};
  argument_role role = argument_role::plain;
};

/// Times are nanoseconds, and `label` is an index into `timeline::labels`.
struct event : event_fields {
  std::uint32_t first_argument = 0;
  std::uint32_t argument_count = 0;
};

class timeline {
 public:
  std::vector<event> events;  ///< After `sort`, by rising start, the longer first.
  std::vector<event_label> labels;
  std::vector<argument> arguments;

  [[nodiscard]] const event_label& label_of(const event& which) const { return labels[which.label]; }

  [[nodiscard]] std::span<const argument> arguments_of(const event& which) const {
    return std::span{arguments}.subspan(which.first_argument, which.argument_count);
  }

  [[nodiscard]] BRICKPROF_DETAIL_API std::optional<std::uint32_t> find_label(
      std::string_view name, std::string_view category = {}, std::string_view unit = {}) const;

  /// The index of a label, which is added if it is new.
  BRICKPROF_DETAIL_API std::uint32_t intern(std::string_view name, std::string_view category = {},
                                            std::string_view unit = {});

  /// Copies an event whose times are nanoseconds. Its own `label` is ignored.
  BRICKPROF_DETAIL_API void add(const event_view& view);

  /// Events with equal times keep their order, so add a parent before its child.
  BRICKPROF_DETAIL_API void sort();

  template <std::invocable<const event_view&> Visit>
  void for_each(Visit&& visit) const {
    std::vector<argument_view> views;
    for (const event& each : events) {
      views.clear();
      for (const argument& one : arguments_of(each))
        views.push_back({one.key, one.type, one.bits, one.text, one.role});
      const event_label& text = label_of(each);
      visit(event_view{each, text.name, text.category, text.unit, views});
    }
  }

 private:
  struct label_view {
    std::string_view name, category, unit;
  };

  struct by_text {
    using is_transparent = void;

    template <class A, class B>
    bool operator()(const A& a, const B& b) const noexcept {
      using views = std::tuple<std::string_view, std::string_view, std::string_view>;
      return views{a.name, a.category, a.unit} < views{b.name, b.category, b.unit};
    }
  };

  std::map<event_label, std::uint32_t, by_text> indices_;
};

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/profile/detail/timeline_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
