// The body of `measure_peaks`.

#include <brickprof/detail/peaks/peaks_inl.hpp>
