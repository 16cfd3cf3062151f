#pragma once
// An output whose type is hidden, for a format that brings a buffer of its own.

#include <string_view>

#include <brickprof/output.hpp>

namespace brickprof::inline v1::detail {

/// Refers to an output that outlives it. It only writes: opening and closing stay with the owner.
class output_ref {
 public:
  template <output Output>
  static output_ref to(Output& out) noexcept {
    return {&out, [](void* erased, std::string_view bytes) {
              return write_bytes(*static_cast<Output*>(erased), bytes);
            }};
  }

  status write(std::string_view bytes) const { return write_(output_, bytes); }

 private:
  using write_function = status (*)(void*, std::string_view);

  output_ref(void* out, write_function write_to) noexcept : output_(out), write_(write_to) {}

  void* output_;
  write_function write_;
};

}  // namespace brickprof::inline v1::detail
