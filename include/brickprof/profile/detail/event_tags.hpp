#pragma once
/// \file
/// Sorts a timeline's calls into groups by their tags.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/detail/reals.hpp>
#include <brickprof/profile/from_events.hpp>

namespace brickprof::inline v1::detail {

/// Whether an event is a call of a brick, or a step.
inline bool is_counted(const timeline& source, const event& each) {
  if (each.kind == event_kind::scope || each.kind == event_kind::step) return true;
  return has_duration(each.kind) && source.label_of(each).category != annotation_category;
}

/// As a snapshot spells it.
inline std::string tag_value(const argument& tag) {
  switch (tag.type) {
    case value_type::signed_integer: return std::to_string(static_cast<std::int64_t>(tag.bits));
    case value_type::unsigned_integer: return std::to_string(tag.bits);
    case value_type::boolean: return tag.bits != 0 ? "true" : "false";
    case value_type::text: return tag.text;
    case value_type::real: break;
  }
  const auto value = std::bit_cast<double>(tag.bits);
  return is_finite(value) ? std::string{to_chars_text(value).view()} : "not finite";
}

/// Numbers the different sets of tags.
class tag_sets {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  std::vector<name_map<std::string>> all;

  std::uint32_t number_of(const name_map<std::string>& tags) {
    if (tags.empty()) return none;
    const auto [found, is_new] = numbers_.try_emplace(tags, static_cast<std::uint32_t>(all.size()));
    if (is_new) all.push_back(tags);
    return found->second;
  }

 private:
  std::map<name_map<std::string>, std::uint32_t> numbers_;
};

/// Where there are more than `max_tag_groups` sets, it leaves out whole keys and never calls: the groups by
/// phase stay exact beside a tag such as a request's id.
class event_tags {
 public:
  static constexpr std::string_view loss_name = "calls grouped without some of their tags";

  tag_sets groups;
  loss_stats lost;

  event_tags(const timeline& source, const std::vector<std::string>& first_keys) {
    const auto is_tag = [](const argument& each) { return each.role == argument_role::tag; };
    if (std::none_of(source.arguments.begin(), source.arguments.end(), is_tag)) return;
    read(source);
    if (groups.all.size() > max_tag_groups) reduce(first_keys);
  }

  [[nodiscard]] std::uint32_t group_of(std::size_t event_index) const {
    return group_of_.empty() ? tag_sets::none : group_of_[event_index];
  }

 private:
  void read(const timeline& source) {
    std::map<std::pair<std::uint32_t, std::uint64_t>, const event*> launches;
    for (const event& each : source.events) {
      if (each.kind == event_kind::launch && each.flow != 0 && each.argument_count > 0)
        launches[{each.process, each.flow}] = &each;
    }
    name_map<std::string> tags;
    const auto add = [&](const event& from) {
      for (const argument& each : source.arguments_of(from)) {
        if (each.role == argument_role::tag) tags.try_emplace(each.key, tag_value(each));
      }
    };
    // A reader lets events share their arguments, so most runs of them have been seen before.
    std::vector<std::uint32_t> last_user(source.arguments.size(), tag_sets::none);
    group_of_.assign(source.events.size(), tag_sets::none);
    for (std::size_t at = 0; at < source.events.size(); ++at) {
      const event& each = source.events[at];
      if (!is_counted(source, each)) continue;
      const auto launch = on_device(each.kind) ? launches.find({each.process, each.flow}) : launches.end();
      if (launch == launches.end()) {
        if (each.argument_count == 0) continue;
        const std::uint32_t user =
            std::exchange(last_user[each.first_argument], static_cast<std::uint32_t>(at));
        if (user != tag_sets::none && source.events[user].argument_count == each.argument_count) {
          group_of_[at] = group_of_[user];
          continue;
        }
      }
      tags.clear();
      add(each);
      if (launch != launches.end()) add(*launch->second);
      group_of_[at] = groups.number_of(tags);
    }
  }

  /// From the key that is kept longest to the one that goes first.
  [[nodiscard]] std::vector<std::string> keys_by_worth(const std::vector<std::string>& first_keys) const {
    name_map<name_map<std::string>> values;
    for (const name_map<std::string>& tags : groups.all) {
      for (const auto& [key, value] : tags) values[key].try_emplace(value);
    }
    std::vector<std::string> keys;
    keys.reserve(values.size());
    for (const auto& each : values) keys.push_back(each.first);
    const auto cost = [&](const std::string& key) {
      const std::size_t count = values[key].size();
      if (count > max_tag_groups) return count + 2 * max_tag_groups;
      if (key == "phase") return std::size_t{0};
      const bool is_asked = std::find(first_keys.begin(), first_keys.end(), key) != first_keys.end();
      return is_asked ? count : count + max_tag_groups;
    };
    sort_rows(keys, [&](const std::string& a, const std::string& b) { return cost(a) < cost(b); });
    return keys;
  }

  void reduce(const std::vector<std::string>& first_keys) {
    const std::vector<std::string> keys = keys_by_worth(first_keys);
    tag_sets fewer;
    std::vector<std::uint32_t> moved_to;
    const auto keep = [&](std::size_t key_count) {
      name_map<std::string> kept;
      for (std::size_t at = 0; at < key_count; ++at) kept.try_emplace(keys[at]);
      fewer = {};
      moved_to.clear();
      for (name_map<std::string> tags : groups.all) {
        std::erase_if(tags, [&](const auto& tag) { return !kept.contains(tag.first); });
        moved_to.push_back(fewer.number_of(tags));
      }
      return fewer.all.size() <= max_tag_groups;
    };
    std::size_t fits = 0;
    for (std::size_t too_many = keys.size(); too_many - fits > 1;) {
      const std::size_t middle = (fits + too_many) / 2;
      (keep(middle) ? fits : too_many) = middle;
    }
    keep(fits);

    for (std::uint32_t& group : group_of_) {
      if (group == tag_sets::none) continue;
      const std::size_t had = groups.all[group].size();
      group = moved_to[group];
      if (group == tag_sets::none || fewer.all[group].size() < had) ++lost.count;
    }
    groups = std::move(fewer);
    lost.what = loss_name;
    lost.remedy = "with \"" + keys[fits] + "\" there are over " + std::to_string(max_tag_groups) +
                  " groups; give it fewer values, or name the keys that matter with --by";
  }

  std::vector<std::uint32_t> group_of_;  ///< By event; empty if there is no tag.
};

}  // namespace brickprof::inline v1::detail
