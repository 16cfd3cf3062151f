#pragma once
/// \file
/// What threading policies need to let interrupt handlers record.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/platform.hpp>

namespace brickprof::inline v1 {

/// A way to keep interrupts out on one core. `mask()` returns what `restore` needs, so that masks nest.
template <class Mask>
concept interrupt_mask = requires {
  { Mask::restore(Mask::mask()) } noexcept;
};

/// Masks interrupts while it lives.
template <interrupt_mask Mask>
class [[nodiscard]] masked_section {
 public:
  BRICKPROF_DETAIL_INLINE masked_section() noexcept : before_(Mask::mask()) {}
  BRICKPROF_DETAIL_INLINE ~masked_section() { Mask::restore(before_); }
  masked_section(const masked_section&) = delete;
  masked_section& operator=(const masked_section&) = delete;

 private:
  decltype(Mask::mask()) before_;
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
