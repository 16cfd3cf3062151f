#pragma once
/// \file
/// A policy says what it is with `using policy_kind = brickprof::kind::...;`.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

/// The kinds of policy.
namespace brickprof::inline v1::kind {

struct clock {};
struct storage {};
struct threading {};
struct sink {};
struct probe {};
struct device {};
struct option {};
struct bundle {};

}  // namespace brickprof::inline v1::kind

#endif
#include <brickprof/detail/epilogue.hpp>
