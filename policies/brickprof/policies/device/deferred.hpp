#pragma once
/// \file
/// Makes `device::deferred` work: the policy that times a device's operations without stopping it.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/detail/pending_operations.hpp>
#include <brickprof/device_scope.hpp>
#include <brickprof/policies/device/deferred_policy.hpp>

#endif
#include <brickprof/detail/epilogue.hpp>
