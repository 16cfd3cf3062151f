#pragma once
/// \file
/// The bodies of short_names.hpp: finds the names that read alike, and what tells them apart.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/numbers.hpp>
#include <brickprof/report/detail/abbreviation.hpp>
#include <brickprof/report/short_names.hpp>

namespace brickprof::inline v1::detail::report {

inline std::size_t common_start(std::string_view a, std::string_view b) noexcept {
  std::size_t size = 0;
  while (size < a.size() && size < b.size() && a[size] == b[size]) ++size;
  return size;
}

/// What a reader sees, who cannot count spaces.
inline std::string as_read(std::string_view shown) {
  std::string read;
  for (const char byte : shown) {
    if (byte != ' ' || (!read.empty() && read.back() != ' ')) read += byte;
  }
  if (read.ends_with(' ')) read.pop_back();
  return read;
}

/// Pins in each name the word that the fewest of them have, since that says most about it.
inline void pin_rarest_words(std::vector<abbreviation>& names) {
  struct use {
    std::size_t names = 0;
    const abbreviation* last = nullptr;
  };
  std::map<std::string_view, use> uses;
  std::vector<std::vector<std::string_view>> words;
  for (abbreviation& name : names) {
    for (const std::string_view word : words.emplace_back(name.words())) {
      use& so_far = uses[word];
      if (so_far.last != &name) so_far = {so_far.names + 1, &name};
    }
  }
  for (std::size_t at = 0; at < names.size(); ++at) {
    const char* rarest = nullptr;
    std::size_t fewest = SIZE_MAX;
    for (const std::string_view word : words[at]) {
      if (const std::size_t count = uses[word].names; count < fewest) {
        fewest = count;
        rarest = &word.front();
      }
    }
    if (rarest != nullptr) names[at].pin(static_cast<std::size_t>(rarest - names[at].text.data()));
  }
}

BRICKPROF_DETAIL_API void short_names::add(std::string_view name, std::size_t widest) {
  entry& added = names_[name];
  added.widest = std::max({added.widest, widest, narrowest});
}

BRICKPROF_DETAIL_API void short_names::add(const document& report, bool by_column) {
  for (const finding_entry& found : report.findings) add(found.brick);
  for (const section& part : report.sections) {
    for (const stack& each : part.stacks) add(each.brick);
    for (const table& rows : part.tables) {
      add(rows.names_title);
      for (const row& each : rows.rows) add(each.name);
      for (const column& each : rows.columns) {
        add(each.title, by_column ? usual_cell_width : SIZE_MAX);
        if (each.kind != column_kind::text) continue;
        for (const cell& one : each.cells) add(one.text, by_column ? each.widest : SIZE_MAX);
      }
    }
  }
}

BRICKPROF_DETAIL_API std::size_t short_names::wanted_width(std::string_view name) const {
  const auto found = names_.find(name);
  return std::min(spelt_.width(name), found == names_.end() ? SIZE_MAX : found->second.widest);
}

BRICKPROF_DETAIL_API void short_names::shorten(std::size_t widest) {
  std::vector<abbreviation> forms;
  forms.reserve(names_.size());
  for (auto& [name, each] : names_) {
    const abbreviation& form = forms.emplace_back(spelt_.printable(name),
                                                  std::max(std::min(widest, each.widest), narrowest), spelt_);
    each.is_long = spelt_.width(form.text) > form.widest;
  }
  pin_rarest_words(forms);
  std::vector<std::string> shown(forms.size());
  for (std::size_t at = 0; at < forms.size(); ++at) shown[at] = forms[at].cut();

  // Names that read alike keep the first word in which they differ. That may leave smaller groups, and a
  // line has room for only a few such words.
  std::map<std::string, std::vector<std::size_t>> alike;
  for (int rounds_left = 6;; --rounds_left) {
    alike.clear();
    for (std::size_t at = 0; at < forms.size(); ++at) alike[as_read(shown[at])].push_back(at);
    if (alike.size() == forms.size() || rounds_left == 0) break;
    for (const auto& [read, group] : alike) {
      if (group.size() == 1) continue;
      std::size_t same = SIZE_MAX;
      for (const std::size_t at : group)
        same = std::min(same, common_start(forms[at].text, forms[group[0]].text));
      for (const std::size_t at : group) {
        forms[at].pin(same);
        shown[at] = forms[at].cut();
      }
    }
  }

  std::size_t at = 0;
  std::size_t number = 0;
  for (auto& [name, each] : names_) {
    each.shown = shown[at];
    abbreviation& form = forms[at++];
    const std::string read = as_read(each.shown);
    if (read == name || alike[read].size() == 1) continue;
    const std::size_t room = form.widest;
    do {
      const std::string suffix = concat({" #", integer_text(++number)});
      form.widest = room - std::min(suffix.size(), room - 2);
      each.shown = form.cut() += suffix;
    } while (alike.contains(as_read(each.shown)));
  }
}

BRICKPROF_DETAIL_API std::string short_names::shown(std::string_view name_or_text) const {
  if (const auto found = names_.find(name_or_text); found != names_.end()) return found->second.shown;
  std::string text;
  for (std::size_t at = 0; at < name_or_text.size();) {
    // The longest name that starts here sorts last among those that are not after the rest.
    std::string_view rest = name_or_text.substr(at);
    const entry* starts = nullptr;
    while (starts == nullptr && rest.size() > narrowest &&
           (at == 0 || !in_identifier(name_or_text[at - 1]))) {
      auto before = names_.upper_bound(rest);
      if (before == names_.begin()) break;
      --before;
      rest = rest.substr(0, common_start(rest, before->first));
      if (rest == before->first) starts = &before->second;
    }
    const std::size_t end = at + rest.size();
    if (starts != nullptr && starts->is_long && starts->widest == SIZE_MAX &&
        (end == name_or_text.size() || !in_identifier(name_or_text[end]))) {
      text += starts->shown;
      at = end;
    } else {
      text += name_or_text[at++];
    }
  }
  return spelt_.printable(text);
}

}  // namespace brickprof::inline v1::detail::report
