#pragma once

#include <brickprof/format/chrome.hpp>
#include <brickprof/format/detail/chrome_encoder.hpp>
#include <brickprof/format/detail/trace_stream.hpp>

namespace brickprof::inline v1::detail {

BRICKPROF_DETAIL_API status write_chrome_trace(const any_source& from, output_ref out) {
  return write_trace<chrome_encoder>(from, out, chrome_shape::object);
}

struct chrome_stream::state {
  explicit state(output_ref to) : out(to) {}

  output_ref out;
  trace_stream<chrome_encoder> trace{out};
};

BRICKPROF_DETAIL_API void chrome_stream::deleter::operator()(state* opened) const noexcept { delete opened; }

BRICKPROF_DETAIL_API chrome_stream::state* chrome_stream::open(output_ref out) { return new state{out}; }

BRICKPROF_DETAIL_API status chrome_stream::append_erased(const any_source& from) {
  return state_->trace.append(from);
}

BRICKPROF_DETAIL_API status chrome_stream::finish() { return state_->trace.finish(); }

}  // namespace brickprof::inline v1::detail
