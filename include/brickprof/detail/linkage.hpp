#pragma once
// The boundary between the reporting code's declarations and its bodies.
//
// `room/x.hpp` declares functions with BRICKPROF_DETAIL_API, and `room/detail/x_inl.hpp` defines them with
// it. Header-only, x.hpp ends by including its bodies. With the compiled library, a file in src/ includes
// them.

#ifndef BRICKPROF_COMPILED
/// 1 where reporting comes from the library. `brickprof::compiled` and its pkg-config file define it.
#define BRICKPROF_COMPILED 0
#endif

/// \cond
#if BRICKPROF_COMPILED
// The tag gives the library's functions symbols of their own. A header-only file in the same program keeps
// its inline copies, and those can never stand in for a library that was not linked.
#define BRICKPROF_DETAIL_API __attribute__((visibility("default"), abi_tag("compiled")))
#else
#define BRICKPROF_DETAIL_API inline
#endif
/// \endcond
