#pragma once
/// \file
/// `summarize_device` and `summarize_devices`, which profile/devices.hpp declares.

#include <brickprof/profile/devices.hpp>
