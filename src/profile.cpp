// The bodies of profile/.

#include <brickprof/profile/detail/from_events_inl.hpp>
