// The command `peaks`, and the file that it writes and `--peaks` reads.

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>

#include <simdjson.h>

#include <brickprof/output.hpp>
#include <brickprof/peaks.hpp>

#include "commands.hpp"
#include "output.hpp"

namespace brickprof::command {
namespace {

struct rate_field {
  std::string_view key;
  double machine_peaks::* member;
};

/// The two of one thread, and then the same two of all.
constexpr std::array<rate_field, 4> rates{
    {{"gigaflops_per_second", &machine_peaks::gigaflops_per_second},
     {"gigabytes_per_second", &machine_peaks::gigabytes_per_second},
     {"all_gigaflops_per_second", &machine_peaks::all_gigaflops_per_second},
     {"all_gigabytes_per_second", &machine_peaks::all_gigabytes_per_second}}};

std::string in_quotes(std::string_view key) { return std::string{"\""}.append(key).append("\""); }

struct peaks_format {
  template <output Output>
  status write(const machine_peaks& found, Output& out) const {
    std::string text = "{\n  \"threads\": " + std::to_string(found.threads);
    for (const rate_field& rate : rates) {
      std::array<char, 32> number{"null"};
      if (found.*rate.member > 0) std::snprintf(number.data(), number.size(), "%.4g", found.*rate.member);
      text.append(",\n  ").append(in_quotes(rate.key)).append(": ").append(number.data());
    }
    return out.write(text.append("\n}\n"));
  }
};

/// Less a byte-order mark.
std::string text_of(const std::string& path) {
  constexpr std::size_t most_bytes = 65'536;
  std::FILE* const in = std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb");
  if (in == nullptr) throw error{std::string{"cannot open it: "} + std::strerror(errno)};
  std::string text(most_bytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), in));
  const int cause = std::ferror(in) != 0 ? errno : 0;
  std::fclose(in);
  if (cause != 0) throw error{std::string{"cannot read it: "} + std::strerror(cause)};
  if (text.size() > most_bytes) throw error{"it is too large for a file of peaks"};
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw error{"it is UTF-16 text; save it as UTF-8"};
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// Null is a peak that is not known, like 0.
double number_of(std::string_view key, simdjson::dom::element value) {
  double number = 0;
  if (value.is_null() || (value.get(number) == simdjson::SUCCESS && number >= 0)) return number;
  throw error{in_quotes(key) + ": expected a number from 0, not " + simdjson::minify(value).substr(0, 40)};
}

void check_is_whole(const machine_peaks& found) {
  for (std::size_t kind = 0; kind < 2; ++kind) {
    const rate_field& of_all = rates[kind + 2];
    if (found.*of_all.member <= 0) continue;
    if (found.*rates[kind].member <= 0)
      throw error{in_quotes(of_all.key) + " needs " + in_quotes(rates[kind].key) +
                  ", the peak of one thread"};
    if (found.threads == 0) throw error{in_quotes(of_all.key) + " needs \"threads\""};
  }
  if (!found.is_known()) {
    throw error{"it holds no peak: give " + in_quotes(rates[0].key) + " or " + in_quotes(rates[1].key) +
                ", or make it with 'brickprof peaks'"};
  }
}

machine_peaks parse(const std::string& path) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (const simdjson::error_code fault = parser.parse(text_of(path)).get(root); fault != simdjson::SUCCESS) {
    throw error{fault == simdjson::EMPTY ? "it is empty"
                                         : std::string{"it is not JSON: "} + simdjson::error_message(fault)};
  }
  simdjson::dom::object members;
  if (root.get(members) != simdjson::SUCCESS)
    throw error{"expected a JSON object, as 'brickprof peaks' writes"};
  machine_peaks found;
  std::string unknown;
  for (const simdjson::dom::key_value_pair member : members) {
    const auto is_it = [&](const rate_field& each) { return each.key == member.key; };
    if (const auto* const rate = std::find_if(rates.begin(), rates.end(), is_it); rate != rates.end()) {
      found.*rate->member = number_of(member.key, member.value);
    } else if (member.key == "threads") {
      const double threads = number_of(member.key, member.value);
      if (threads != std::floor(threads) || threads > std::numeric_limits<std::uint32_t>::max())
        throw error{"\"threads\": expected a count of threads"};
      found.threads = static_cast<std::uint32_t>(threads);
    } else {
      unknown.append(unknown.empty() ? "" : ", ").append(in_quotes(member.key));
    }
  }
  if (!unknown.empty()) complain("warning: " + path + ": ignored, as no name of a peak: " + unknown);
  check_is_whole(found);
  return found;
}

}  // namespace

exit_status peaks(const request& asked, double seconds) {
  const machine_peaks found = measure_peaks(
      {std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>{seconds})});
  if (!found.is_known()) throw error{"no peak could be measured on this machine"};
  for (const rate_field& rate : rates) {
    if (found.*rate.member <= 0)
      complain("warning: " + in_quotes(rate.key) +
               " is not known: too little memory or too few threads were to be had");
  }
  write(peaks_format{}, found, asked.output);
  return success;
}

machine_peaks read_peaks(const std::string& path, const request& asked) {
  machine_peaks found;
  try {
    std::error_code absent;
    if (std::filesystem::is_regular_file(path, absent) &&
        std::filesystem::equivalent(path, asked.output, absent))
      throw error{"the output is also an input; give it another name"};
    found = parse(path);
  } catch (const error& problem) {
    throw error{path + ": " + problem.what()};
  }
  for (std::size_t kind = 0; kind < 2; ++kind) {
    if (asked.peaks.*rates[kind].member <= 0) continue;
    found.*rates[kind].member = asked.peaks.*rates[kind].member;
    found.*rates[kind + 2].member = 0;
  }
  return found;
}

}  // namespace brickprof::command
