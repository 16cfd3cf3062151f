#pragma once
/// \file
/// Saves a profile in the format that a file's name asks for.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <array>
#include <concepts>
#include <span>
#include <string>
#include <string_view>

#include <brickprof/format/chrome.hpp>
#include <brickprof/format/csv_report.hpp>
#include <brickprof/format/folded.hpp>
#include <brickprof/format/html.hpp>
#include <brickprof/format/json.hpp>
#include <brickprof/format/tensorboard.hpp>
#include <brickprof/format/text_report.hpp>
#include <brickprof/format/wire.hpp>
#include <brickprof/policies/sink/file.hpp>
#include <brickprof/profile/profile.hpp>
#include <brickprof/uncounted.hpp>

namespace brickprof::inline v1 {

/// A format that `save` can choose: it writes a profile, and has the `suffix` of its files.
template <class Format>
concept file_format = std::default_initializable<Format> && format_for<Format, profile, file<>> && requires {
  { Format::suffix } -> std::convertible_to<std::string_view>;
};

namespace detail {

struct saver {
  std::string_view suffix;
  status (*write)(const profile&, file<>&);
};

template <file_format Format>
status save_as(const profile& result, file<>& out) {
  return write_document(Format{}, result, out);
}

template <file_format... Formats>
inline constexpr std::array<saver, sizeof...(Formats)> savers{saver{Formats::suffix, &save_as<Formats>}...};

template <class... More>
constexpr std::span<const saver> savers_with() noexcept {
  return savers<More..., format::text, format::json, format::csv, format::chrome, format::folded,
                format::tensorboard, format::html, format::wire>;
}

/// The longest suffix wins, and of equal ones the first. TensorBoard's own names go on after theirs.
inline const saver* find_saver(std::span<const saver> known, std::string_view path) noexcept {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const saver* found = nullptr;
  for (const saver& each : known) {
    if (name.ends_with(each.suffix) && (found == nullptr || each.suffix.size() > found->suffix.size()))
      found = &each;
  }
  const bool is_event_file = name.starts_with("events.out.tfevents.");
  return found == nullptr && is_event_file ? find_saver(known, format::tensorboard::suffix) : found;
}

inline status unknown_suffix(std::span<const saver> known, std::string_view path) {
  if (path.ends_with(".pftrace")) {
    return status{
        errc::unknown_format,
        {"cannot save ", path,
         ": include <brickprof/format/perfetto.hpp> and add format::perfetto, as in save<format::perfetto>"}};
  }
  std::string suffixes;
  for (const saver& each : known) suffixes.append(" ").append(each.suffix);
  return status{errc::unknown_format, {"cannot save ", path, ": the name must end in one of", suffixes}};
}

inline status save_with(std::span<const saver> known, const profile& result, std::string_view path,
                        file<>& out) {
  const uncounted_allocations own;
  const saver* chosen = find_saver(known, path);
  return chosen != nullptr ? chosen->write(result, out) : unknown_suffix(known, path);
}

}  // namespace detail

/// What `save` would say of this name. It touches no file, so a long run can be checked before it starts.
template <file_format... More>
status can_save(std::string_view path) {
  const std::span<const detail::saver> known = detail::savers_with<More...>();
  return detail::find_saver(known, path) != nullptr ? status{} : detail::unknown_suffix(known, path);
}

/// Saves to the path of `out`, which keeps its state: see `file::forked` and `file::opened_path`.
template <file_format... More>
status save(const profile& result, file<>& out) {
  return detail::save_with(detail::savers_with<More...>(), result, out.path(), out);
}

/// The path is a pattern, as for `file`, and a failure leaves an existing file as it was. `More` adds
/// formats, such as `format::perfetto` or your own, which win over those with the same suffix.
template <file_format... More>
status save(const profile& result, std::string_view path) {
  file<> out{path};
  return detail::save_with(detail::savers_with<More...>(), result, path, out);
}

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
