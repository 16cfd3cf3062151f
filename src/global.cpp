// What depends on the profiler's type, for `global`: a session's part, and the long ways to close a scope.

#undef BRICKPROF_GLOBAL  // The library also serves the files that do not compile it out.

#include <brickprof/session.hpp>

namespace brickprof::inline v1::detail {

template class profiler_subject<global_profiler>;
template std::uint64_t close_with_work(global_scope&, std::uint64_t) noexcept;
template std::uint64_t close_with_tags(global_scope&, std::uint64_t) noexcept;
template std::uint64_t resume_close(global_scope&, progress) noexcept;

}  // namespace brickprof::inline v1::detail
