// The bodies of a profile's report, and of its text and HTML.

#include <brickprof/format/detail/html_inl.hpp>
#include <brickprof/format/detail/text_report_inl.hpp>
#include <brickprof/report/detail/model_inl.hpp>
#include <brickprof/report/detail/of_profile_inl.hpp>
#include <brickprof/report/detail/short_names_inl.hpp>
