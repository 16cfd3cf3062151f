#pragma once
/// \file
/// One event of a Chrome-format trace, as it is written.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/profile/timeline.hpp>
#include <brickprof/read/detail/json_walk.hpp>

namespace brickprof::inline v1::detail {

struct chrome_argument {
  std::string_view key;
  json_token value;
  argument_role role = argument_role::plain;

  /// An array or an object is kept as its JSON.
  [[nodiscard]] argument owned() const {
    argument copy{std::string{key}, value_type::text, 0, {}, role};
    const auto set = [&](value_type type, const auto& number) {
      if (!number) return false;
      copy.type = type;
      copy.bits = std::bit_cast<std::uint64_t>(*number);
      return true;
    };
    if (value.is == json_token::type::boolean) {
      set(value_type::boolean, std::optional<std::uint64_t>{value.text == "true" ? 1 : 0});
    } else if (value.is != json_token::type::number ||
               !(set(value_type::signed_integer, whole_number<std::int64_t>(value.text)) ||
                 set(value_type::unsigned_integer, whole_number<std::uint64_t>(value.text)) ||
                 set(value_type::real, whole_number<double>(value.text)))) {
      copy.text = value.text;
    }
    return copy;
  }
};

struct chrome_arguments {
  std::vector<chrome_argument> all;

  bool add(json_walk& walk, std::string_view key, json_value& value,
           argument_role role = argument_role::plain) {
    json_token token;
    if (!walk.token(value, token, 3)) return false;
    if (token) all.push_back({key, token, role});
    return true;
  }

  bool read(json_walk& walk, json_value& object) {
    return walk.members(object,
                        [&](std::string_view key, json_value& value) { return add(walk, key, value); });
  }

  /// Gives each role to the last plain argument that has the key in its `value`. Roles are listed in the
  /// order of the arguments, so the search goes on from where the last one ended.
  void take_roles(const chrome_arguments& roles) {
    std::size_t at = 0;
    for (std::size_t left = roles.all.size(); left > 0; --left) {
      const chrome_argument& role = roles.all[left - 1];
      for (std::size_t tries = all.size(); tries > 0; --tries) {
        at = (at == 0 ? all.size() : at) - 1;
        if (all[at].role != argument_role::plain || all[at].key != role.value.text) continue;
        all[at].role = role.role;
        break;
      }
    }
  }

  /// Absent if there is none.
  [[nodiscard]] json_token operator[](std::string_view key) const noexcept {
    for (const chrome_argument& each : all) {
      if (each.key == key) return each.value;
    }
    return {};
  }
};

struct chrome_fields {
  json_token ph, name, cat, pid, tid, ts, dur, tdur, id, s;
};

struct chrome_event : chrome_fields {
  chrome_arguments args;
  chrome_arguments own;       ///< "bp": what brickprof's traces add.
  chrome_arguments own_args;  ///< A counter's arguments, since its `args` hold its value.
  chrome_arguments roles;     ///< The keys that "bp" lists under "tags" and "work".
  const char* place = nullptr;
  bool is_empty = true;

  bool read(json_walk& walk, json_value& value) {
    static_cast<chrome_fields&>(*this) = {};
    for (chrome_arguments* each : {&args, &own, &own_args, &roles}) each->all.clear();
    place = value.raw_json_token().data();
    is_empty = true;
    return walk.members(value, [&](std::string_view key, json_value& member) {
      is_empty = false;
      if (member.raw_json_token().starts_with('{')) {
        if (key == "args") return args.read(walk, member);
        if (key == "bp") return read_own(walk, member);
      }
      json_token ignored;
      return walk.token(member, slot(key, ignored), 2);
    });
  }

 private:
  bool read_own(json_walk& walk, json_value& object) {
    return walk.members(object, [&](std::string_view key, json_value& value) {
      if (key == "args") return own_args.read(walk, value);
      if ((key != "tags" && key != "work") || !value.raw_json_token().starts_with('['))
        return own.add(walk, key, value);
      const argument_role role = key == "tags" ? argument_role::tag : argument_role::work;
      return walk.elements(value, [&](json_value& listed) { return roles.add(walk, key, listed, role); });
    });
  }

  json_token& slot(std::string_view key, json_token& otherwise) noexcept {
    if (key == "ph") return ph;
    if (key == "ts") return ts;
    if (key == "pid") return pid;
    if (key == "tid") return tid;
    if (key == "cat") return cat;
    if (key == "dur") return dur;
    if (key == "name") return name;
    if (key == "tdur") return tdur;
    if (key == "id" || key == "id2") return id;
    return key == "s" ? s : otherwise;
  }
};

}  // namespace brickprof::inline v1::detail
