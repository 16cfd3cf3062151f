#pragma once
/// \file
/// Reads a JSON document of any size a window at a time, and keeps what is whole of a cut-off one.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/profile/stats.hpp>
#include <brickprof/read/detail/json_extent.hpp>
#include <brickprof/read/detail/json_walk.hpp>
#include <brickprof/read/detail/window.hpp>

namespace brickprof::inline v1::detail {

/// Takes one element of the array of events. If it returns false it must have changed nothing, because it
/// will be given that element again.
template <class Visit>
concept event_visitor = std::predicate<Visit&, json_walk&, json_value&>;

/// The document is an array of events, or an object in which `traceEvents` may be one.
class json_stream {
 public:
  name_map<std::string> members;  ///< The other members of the top-level object, as JSON.
  bool has_events = false;
  std::string fault;                        ///< The place and the cause, after `read` has failed.
  std::string cut_at;                       ///< Where the text stops short; empty if it is whole.
  std::string mended_at;                    ///< The first value in which `mend_strings` had work.
  std::uint64_t skipped = 0;                ///< Malformed events.
  std::vector<std::string> skipped_faults;  ///< The place and the cause for the first few of them.

  explicit json_stream(text_window& window) : window_(window) {}

  template <event_visitor Visit>
  bool read(Visit& visit) {
    const bool is_array = accept('[');
    if (is_array ? events(visit) : expect('{') && object(visit)) {
      if (peek()) fail(0, "more text follows the end of the JSON document");
    } else if (fault.empty()) {
      cut_at = window_.place(window_.text().size());
    }
    if (!fault.empty()) fault = placed_fault();
    return fault.empty();
  }

 private:
  static_assert(text_window::margin >= simdjson::SIMDJSON_PADDING + 2);

  // From here on, false without a `fault` means that the input has ended.

  bool fail(std::size_t index, std::string_view cause) {
    fault = cause;
    fault_index_ = index;
    return false;
  }

  /// Finding a line's number reads the window, so it is done only for faults that are shown.
  [[nodiscard]] std::string placed_fault() const { return window_.place(fault_index_) + ": " + fault; }

  /// The next byte that is not white space.
  std::optional<char> peek() {
    do {
      const std::string_view text = window_.text();
      const auto spaces = std::find_if_not(text.begin(), text.end(), is_json_space) - text.begin();
      window_.consume(static_cast<std::size_t>(spaces));
    } while (window_.text().empty() && window_.extend());
    return window_.text().empty() ? std::nullopt : std::optional{window_.text().front()};
  }

  bool accept(char byte) {
    if (peek() != byte) return false;
    window_.consume(1);
    return true;
  }

  bool expect(char byte) {
    return accept(byte) || (peek() && fail(0, std::string{"expected '"} + byte + "'"));
  }

  /// After a value. A comma before the closing bracket is allowed: tracers that stream leave one.
  bool separator(char closing) {
    if (accept(',') || peek() == closing) return true;
    return peek() && fail(0, std::string{"expected ',' or '"} + closing + "'");
  }

  /// Parses the first bytes of the window as the elements of an array.
  template <std::predicate<json_value&> Visit>
  bool parse(std::size_t size, Visit visit) {
    char* const text = window_.data();
    const std::array covered{std::exchange(text[-1], '['), std::exchange(text[size], ']'),
                             std::exchange(text[size + 1], ' ')};
    const bool parsed = walk_.elements_of({text - 1, size + 2}, visit);
    text[-1] = covered[0];
    text[size] = covered[1];
    text[size + 1] = covered[2];
    return parsed;
  }

  /// Brings the next value into the window, and finds its end byte by byte.
  json_extent measure() {
    using enum json_extent::end;
    json_extent extent = measure_json(window_.text());
    while (extent.ends == unfinished && extent.size <= read_limits::value_bytes && window_.extend()) {
      extent = measure_json(window_.text());
    }
    if (extent.size > read_limits::value_bytes) {
      fail(0, "one value is longer than the limit of " + describe_size(read_limits::value_bytes));
    } else if (extent.ends == too_deep) {
      fail(extent.size, json_walk::too_deep());
    } else if (extent.ends == broken_string) {
      fail(extent.size, "a string is not closed on its line");
    } else if (extent.ends == whole && extent.size == 0) {
      fail(0, "expected a JSON value");
    }
    return extent;
  }

  template <std::predicate<json_value&> Visit>
  bool one_value(std::size_t size, Visit visit) {
    if (mend_strings({window_.data(), size}) > 0 && mended_at.empty()) mended_at = window_.place(0);
    if (parse(size, visit)) return true;
    const bool is_known = walk_.where != nullptr && walk_.where >= window_.data();
    return fail(is_known ? static_cast<std::size_t>(walk_.where - window_.data()) : 0, walk_.cause);
  }

  /// Copies a string's text, or another value's JSON.
  bool copy_value(std::size_t size, std::string& out, bool unescape) {
    const bool parsed = one_value(size, [&](json_value& value) {
      json_token token;
      if (!walk_.token(value, token)) return false;
      out = unescape ? token.text : window_.text().substr(0, size);
      return true;
    });
    if (parsed) window_.consume(size);
    return parsed;
  }

  bool member(const std::string& key) {
    const json_extent extent = measure();
    if (!fault.empty()) return false;
    if (extent.ends == json_extent::end::whole) return copy_value(extent.size, members[key], false);
    const std::string_view text = window_.text();
    if (text.starts_with('[') && text.size() > extent.whole_children) {
      window_.data()[extent.whole_children] = ']';
      copy_value(extent.whole_children + 1, members[key], false);
    } else if (text.starts_with('[')) {
      members[key] = std::string{text} + ']';
    }
    return false;
  }

  template <event_visitor Visit>
  bool object(Visit& visit) {
    while (!accept('}')) {
      if (peek() != '"') return peek() && fail(0, "expected a key in double quotes");
      std::string key;
      const json_extent extent = measure();
      if (!fault.empty() || extent.ends != json_extent::end::whole) return false;
      if (!copy_value(extent.size, key, true) || !expect(':') || !peek()) return false;
      if (!(key == "traceEvents" ? expect('[') && events(visit) : member(key)) || !separator('}'))
        return false;
    }
    return true;
  }

  /// A guess: the last "}" before ", {". It may lie in a string or in a nested array.
  static std::size_t last_event_end(std::string_view text) noexcept {
    for (std::size_t at = text.rfind("},"); at != std::string_view::npos;
         at = text.substr(0, at).rfind("},")) {
      const std::size_t next = text.find_first_not_of(" \t\r\n", at + 2);
      if (next != std::string_view::npos && text[next] == '{') return at;
    }
    return std::string_view::npos;
  }

  /// The fast path. It guesses where the window's last whole event ends, takes events for as long as
  /// they parse, and so never has to find their ends itself. False if it got nowhere.
  template <event_visitor Visit>
  bool many_events(Visit& visit) {
    if (window_.offset() < careful_until_) return false;
    if (window_.text().size() < text_window::usual_bytes / 2) window_.extend();
    const std::string_view text = window_.text().substr(0, 2 * text_window::usual_bytes);
    const std::size_t guess = last_event_end(text);
    std::size_t done = 0;
    if (guess != std::string_view::npos) {
      parse(guess + 1, [&](json_value& value) {
        if (!visit(walk_, value)) return false;
        const char* next = walk_.next_token();
        done = next == nullptr ? guess + 1 : static_cast<std::size_t>(next - text.data());
        return true;
      });
    }
    if (done == 0) careful_until_ = window_.offset() + text.size();
    window_.consume(std::min(done, guess + 1));
    return done > 0;
  }

  /// Where the next event begins after a malformed one, whose brackets or quotes may not pair up.
  static std::size_t next_event_in(std::string_view text) noexcept {
    constexpr std::size_t looked_at = 4096;
    for (std::size_t at = text.find('{', 1); at != std::string_view::npos; at = text.find('{', at + 1)) {
      const std::size_t before = text.find_last_not_of(" \t\r\n", at - 1);
      if (text[before] != ',' && text[at - 1] != '\n') continue;
      const std::string_view object = text.substr(at, looked_at);
      if (object.substr(0, measure_json(object).size).find(R"("ph")") != std::string_view::npos) return at;
    }
    return std::string_view::npos;
  }

  /// Moves past an event that could not be read, and the comma after it, if its end can be found.
  bool skip_event(const json_extent& extent) {
    if (walk_.is_fatal) return false;
    const bool is_too_long = extent.size > read_limits::value_bytes;
    if (!is_too_long && window_.text().size() < extent.size + text_window::usual_bytes / 2) window_.extend();
    const std::string_view text = window_.text();
    const std::size_t after = text.find_first_not_of(" \t\r\n", extent.size);
    const bool has_end = extent.ends == json_extent::end::whole && extent.size > 0 &&
                         (after == std::string_view::npos || text[after] == ',' || text[after] == ']');
    const std::size_t next = next_event_in(has_end ? text.substr(0, extent.size) : text);
    if (next == std::string_view::npos && !has_end) return false;
    if (fault.empty() || fault_index_ >= next) fail(0, "a bracket or a string in the event is not closed");
    if (skipped++ < 3) skipped_faults.push_back(placed_fault());
    fault.clear();
    window_.consume(next == std::string_view::npos ? extent.size : next);
    return next != std::string_view::npos || separator(']');
  }

  /// Takes the comma after the event too.
  template <event_visitor Visit>
  bool one_event(Visit& visit) {
    const json_extent extent = measure();
    if (!fault.empty() || extent.ends != json_extent::end::whole) return skip_event(extent);
    const bool is_read = window_.text().starts_with('{')
                             ? one_value(extent.size, [&](json_value& value) { return visit(walk_, value); })
                             : fail(0, "expected a trace event, which is an object");
    if (!is_read) return skip_event(extent);
    window_.consume(extent.size);
    return separator(']');
  }

  template <event_visitor Visit>
  bool events(Visit& visit) {
    if (std::exchange(has_events, true)) return fail(0, R"("traceEvents" appears twice)");
    while (!accept(']')) {
      if (!peek()) return false;
      if (!(peek() == '{' && many_events(visit) ? separator(']') : one_event(visit))) return false;
    }
    return true;
  }

  text_window& window_;
  json_walk walk_;
  std::size_t fault_index_ = 0;
  std::uint64_t careful_until_ = 0;  ///< Trying the fast path again before here would fail again.
};

}  // namespace brickprof::inline v1::detail
