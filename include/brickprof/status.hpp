#pragma once
/// \file
/// The error value of everything that can fail. It needs no heap and no exceptions.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include <brickprof/platform.hpp>

namespace brickprof::inline v1 {

/// Why an operation failed.
enum class errc : std::uint8_t {
  none,
  open_failed,
  write_failed,
  unknown_format,
  missing_data,  ///< The format needs something that was not recorded, such as events.
  bad_input,
  wrong_state,  ///< The call is not allowed now, such as resuming a stopped session.
  unavailable,  ///< The machine or the device cannot do it.
};

/// Converts to true on success.
class [[nodiscard]] status {
 public:
  constexpr status() noexcept = default;

  /// The message is the parts joined, cut at 511 bytes. Bare-metal builds keep the code alone.
  constexpr explicit status(errc code,
                            [[maybe_unused]] std::initializer_list<std::string_view> parts = {}) noexcept
      : code_(code) {
#if BRICKPROF_HAS_OS
    std::size_t size = 0;
    for (const std::string_view part : parts) {
      for (const char byte : part.substr(0, text_.size() - 1 - size)) text_[size++] = byte;
    }
#endif
  }

  constexpr explicit operator bool() const noexcept { return code_ == errc::none; }
  [[nodiscard]] constexpr errc code() const noexcept { return code_; }

  /// One line for a person. It lives as long as this object.
  [[nodiscard]] constexpr const char* message() const noexcept {
#if BRICKPROF_HAS_OS
    if (text_[0] != '\0') return text_.data();
#endif
    switch (code_) {
      case errc::none: return "success";
      case errc::open_failed: return "cannot open the output";
      case errc::write_failed: return "cannot write to the output";
      case errc::unknown_format: return "unknown format";
      case errc::missing_data: return "the profile lacks what this format needs";
      case errc::bad_input: return "bad input";
      case errc::wrong_state: return "not allowed in this state";
      case errc::unavailable: return "unavailable";
    }
    return "unknown error";
  }

 private:
  errc code_ = errc::none;
#if BRICKPROF_HAS_OS
  std::array<char, 512> text_{};
#endif
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
