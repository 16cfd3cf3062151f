#pragma once
/// \file
/// An output that appends to the caller's string.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <concepts>
#include <cstddef>
#include <string_view>

#include <brickprof/status.hpp>

namespace brickprof::inline v1 {

/// A `std::string`, or a type that grows and shrinks like one.
template <class String>
concept growable_string = requires(String& text, std::string_view more, std::size_t size) {
  text.append(more);
  text.resize(size);
  { text.size() } -> std::convertible_to<std::size_t>;
};

/// Appends each document to a string that must outlive the writing. A failed document is taken out again.
class string_output {
 public:
  constexpr string_output() noexcept = default;

  template <growable_string String>
  constexpr explicit string_output(String& target) noexcept
      : target_(&target), edit_([](void* erased, std::size_t keep, std::string_view more) -> std::size_t {
          String& text = *static_cast<String*>(erased);
          if (keep < text.size()) text.resize(keep);
          text.append(more);
          return text.size();
        }) {}

  status open() {
    if (target_ == nullptr) return no_target();
    size_at_open_ = edit_(target_, keep_all, {});
    return {};
  }

  status write(std::string_view bytes) {
    if (target_ == nullptr) return no_target();
    edit_(target_, keep_all, bytes);
    return {};
  }

  status close(bool keep) {
    if (!keep && target_ != nullptr) edit_(target_, size_at_open_, {});
    return {};
  }

 private:
  static constexpr std::size_t keep_all = std::string_view::npos;

  static status no_target() {
    return status{errc::open_failed, {"the output has no string: assign it brickprof::string_output{text}"}};
  }

  void* target_ = nullptr;
  std::size_t (*edit_)(void*, std::size_t keep, std::string_view more) = nullptr;
  std::size_t size_at_open_ = 0;
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
