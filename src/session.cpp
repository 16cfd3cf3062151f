// The bodies of files, `save`, `measure` and sessions.

#include <brickprof/detail/measure_inl.hpp>
#include <brickprof/detail/save_inl.hpp>
#include <brickprof/policies/sink/detail/file_inl.hpp>
#include <brickprof/session/detail/control_inl.hpp>
