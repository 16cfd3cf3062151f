#pragma once

#include <type_traits>

namespace brickprof::inline v1::detail {

template <int Distinct = 0>
struct nothing {};

/// `Value` where a feature is in use, and no bytes otherwise. `Distinct` lets several share an address.
template <bool Wanted, class Value, int Distinct = 0>
using only_if = std::conditional_t<Wanted, Value, nothing<Distinct>>;

}  // namespace brickprof::inline v1::detail
