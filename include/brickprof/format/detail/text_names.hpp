#pragma once
/// \file
/// How the renderers of a report spell the names that they have shortened.

#include <string>
#include <string_view>

#include <brickprof/format/detail/escaped.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/report/short_names.hpp>

namespace brickprof::inline v1::detail {

inline std::string printable_text(std::string_view text) { return escaped(terminal_text{text}); }

inline constexpr report::spelling terminal_spelling{printable_text, terminal_width};

}  // namespace brickprof::inline v1::detail
