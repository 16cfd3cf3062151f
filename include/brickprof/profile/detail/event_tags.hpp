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
#include <unordered_map>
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

  /// The groups that have one key, and its value in each.
  using key_uses = std::vector<std::pair<std::uint32_t, std::string_view>>;

  /// From the key that is kept longest to the one that goes first.
  static std::vector<const name_map<key_uses>::value_type*> by_worth(
      const name_map<key_uses>& uses, const std::vector<std::string>& first_keys) {
    std::vector<const name_map<key_uses>::value_type*> keys;
    std::vector<std::size_t> costs;
    for (const auto& each : uses) {
      std::unordered_map<std::string_view, std::uint32_t> values;
      for (const auto& use : each.second) values.try_emplace(use.second);
      const bool is_asked = std::find(first_keys.begin(), first_keys.end(), each.first) != first_keys.end();
      const std::size_t rank = values.size() > max_tag_groups ? 3
                               : each.first == "phase"        ? 0
                               : is_asked                     ? 1
                                                              : 2;
      costs.push_back(rank * max_tag_groups + values.size());
      keys.push_back(&each);
    }
    std::vector<const name_map<key_uses>::value_type*> sorted;
    sorted.reserve(keys.size());
    for (const std::size_t at :
         sorted_indices(keys.size(), [&](std::size_t a, std::size_t b) { return costs[a] < costs[b]; }))
      sorted.push_back(keys[at]);
    return sorted;
  }

  /// Splits the groups into parts by one key after another, until there are too many parts. Returns the key
  /// that was one too many, and adds those before it to `kept`.
  std::string choose_keys(const std::vector<std::string>& first_keys, name_map<std::string>& kept) const {
    name_map<key_uses> uses;
    for (std::uint32_t at = 0; at < groups.all.size(); ++at) {
      for (const auto& [key, value] : groups.all[at]) uses[key].emplace_back(at, value);
    }
    std::vector<std::uint32_t> part_of(groups.all.size());  // Part 0 has none of the keys so far.
    std::vector<std::size_t> sizes{groups.all.size()};
    std::size_t parts = 0;
    for (const auto* key : by_worth(uses, first_keys)) {
      std::map<key_uses::value_type, std::uint32_t> split;
      for (const auto& [group, value] : key->second) {
        std::uint32_t& part = part_of[group];
        if (--sizes[part] == 0 && part != 0) --parts;
        part = split.try_emplace({part, value}, static_cast<std::uint32_t>(sizes.size())).first->second;
        if (part == sizes.size()) sizes.push_back(0);
        if (sizes[part]++ == 0) ++parts;
      }
      if (parts > max_tag_groups) return key->first;
      kept.try_emplace(key->first);
    }
    return {};
  }

  void reduce(const std::vector<std::string>& first_keys) {
    name_map<std::string> kept;
    const std::string left_out = choose_keys(first_keys, kept);
    tag_sets fewer;
    std::vector<std::uint32_t> moved_to;
    moved_to.reserve(groups.all.size());
    for (name_map<std::string> tags : groups.all) {
      std::erase_if(tags, [&](const auto& tag) { return !kept.contains(tag.first); });
      moved_to.push_back(fewer.number_of(tags));
    }
    for (std::uint32_t& group : group_of_) {
      if (group == tag_sets::none) continue;
      const std::size_t had = groups.all[group].size();
      group = moved_to[group];
      if (group == tag_sets::none || fewer.all[group].size() < had) ++lost.count;
    }
    groups = std::move(fewer);
    lost.what = loss_name;
    lost.remedy = "with \"" + left_out + "\" there are over " + std::to_string(max_tag_groups) +
                  " groups; give it fewer values, or name the keys that matter with --by";
  }

  std::vector<std::uint32_t> group_of_;  ///< By event; empty if there is no tag.
};

}  // namespace brickprof::inline v1::detail
