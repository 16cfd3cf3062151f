#pragma once
/// \file
/// The settings and limits of `load`.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace brickprof::inline v1 {

/// Limits that no option raises.
namespace read_limits {

inline constexpr std::size_t nesting = 128;              ///< Levels of JSON in one event or member.
inline constexpr std::size_t value_bytes = 256U << 20U;  ///< One event, or one top-level member.
inline constexpr std::uint64_t log_bytes = 16U << 20U;   ///< Before the first frame of a `wire` capture.
/// Unpacked bytes for each packed byte, after the first `ratio_free_bytes`. Real traces are near 20.
inline constexpr std::uint64_t gzip_ratio = 500;
inline constexpr std::uint64_t ratio_free_bytes = 32U << 20U;

}  // namespace read_limits

struct read_options {
  std::uint64_t max_bytes = std::uint64_t{4} << 30U;  ///< Of the input, unpacked.
  /// Keep all of the events' arguments, which are most of a PyTorch trace. Tags and work are always kept.
  bool arguments = true;
  /// Called now and then with the bytes of the file read so far, and its size (0 if unknown).
  std::function<void(std::uint64_t done, std::uint64_t size)> progress = {};
  /// Arguments of a trace's events to group calls by, beside "phase", "layer" and brickprof's own tags.
  std::vector<std::string> tag_keys = {};
  /// A track whose process or thread name holds one of these texts, in any case, is a device's stream.
  std::vector<std::string> device_tracks = {};
  /// The events of a track whose process or thread name holds one of these texts are left out.
  std::vector<std::string> ignore_tracks = {};
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
