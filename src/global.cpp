// The part of a session that depends on the profiler's type, for `global`.

#undef BRICKPROF_GLOBAL  // The library also serves the files that do not compile it out.

#include <brickprof/session.hpp>

template class brickprof::detail::profiler_subject<brickprof::global_profiler>;
