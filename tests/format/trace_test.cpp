#include <map>

#include <brickprof/format/chrome.hpp>
#include <brickprof/format/perfetto.hpp>

#include "samples.hpp"

namespace trace_test {

using namespace samples;
using bp::detail::flat_track;
using bp::detail::interval;
using bp::detail::nesting_track;
using bp::detail::track_set;

template <class Track>
std::size_t track_of(track_set<Track>& tracks, interval slice) {
  bp::detail::slice_fit fit;
  return tracks.add(slice, fit);
}

std::vector<interval> random_slices(std::uint32_t seed) {
  std::mt19937 random{seed};
  std::vector<interval> slices(150);
  for (interval& slice : slices) {
    slice.start = random() % 300;
    slice.end = slice.start + random() % (random() % 4 == 0 ? 100 : 8);
  }
  return slices;
}

/// The number of pairs in one track that overlap and may not. Each `part` slices are one part of a stream.
template <class Track>
int clashes(const std::vector<interval>& slices, std::size_t part = 1000) {
  track_set<Track> tracks;
  std::map<std::size_t, std::vector<interval>> placed;
  int found = 0;
  for (std::size_t at = 0; at < slices.size(); ++at) {
    if (at % part == 0) tracks.end_part();
    const interval slice = slices[at];
    std::vector<interval>& track = placed[track_of(tracks, slice)];
    for (const interval other : track) {
      const bool nests =
          std::same_as<Track, nesting_track> && (other.contains(slice) || slice.contains(other));
      found += other.overlaps(slice) && !nests ? 1 : 0;
    }
    track.push_back(slice);
  }
  return found;
}

TEST_CASE("slices that partly overlap never share a track") {
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    INFO("seed " << seed);
    std::vector<interval> slices = random_slices(seed);
    CHECK(clashes<flat_track>(slices, 40) == 0);
    bp::detail::sort_rows(slices, [](interval a, interval b) {
      return a.start != b.start ? a.start < b.start : a.end > b.end;
    });
    CHECK(clashes<nesting_track>(slices) == 0);
    bp::detail::sort_rows(slices, [](interval a, interval b) { return a.end > b.end; });
    CHECK(clashes<nesting_track>(slices) == 0);
    std::rotate(slices.begin(), slices.begin() + 75, slices.end());
    CHECK(clashes<nesting_track>(slices, 75) == 0);
  }
}

TEST_CASE("a long stream stays in one track, and its outermost scope may come last") {
  track_set<nesting_track> scopes;
  track_set<flat_track> kernels;
  std::size_t elsewhere = 0;
  for (std::uint64_t part = 0; part < 10; ++part) {
    for (std::uint64_t left = 3000; left > 0; --left) {
      const std::uint64_t start = (part * 3000 + left) * 10;
      elsewhere += track_of(scopes, {start, start + 10}) + track_of(kernels, {start, start + 10});
    }
    scopes.end_part();
    kernels.end_part();
  }
  CHECK(elsewhere == 0);
  CHECK(track_of(scopes, {299'995, 400'000}) == 1);
  CHECK(track_of(scopes, {0, 400'000}) == 0);
  CHECK(track_of(kernels, {55, 56}) == 1);
}

TEST_CASE("thousands of spans at once reuse their tracks") {
  track_set<flat_track> spans;
  std::size_t most = 0;
  for (std::uint64_t start = 0; start < 20'000; ++start)
    most = std::max(most, track_of(spans, {start, start + 2000}));
  CHECK(most < 4000);
}

TEST_CASE("version 1 of the Chrome trace is unchanged") {
  CHECK(written(bp::format::chrome{}, every_kind()) == content_of(BRICKPROF_FORMAT_SAMPLES "/v1.trace.json"));
}

TEST_CASE("version 1 of the Perfetto trace is unchanged") {
  CHECK(written(bp::format::perfetto{}, every_kind()) == content_of(BRICKPROF_FORMAT_SAMPLES "/v1.pftrace"));
}

TEST_CASE("a Perfetto trace takes at most 64 bytes for a plain scope, an hour into a run") {
  CHECK(written(bp::format::perfetto{}, profile_of(random_nest(2, 1000))).size() <= 64'000);
}

TEST_CASE("a stream writes each part at once, at the first part's tick rate") {
  std::string text;
  bp::string_output out{text};
  bp::format::chrome::stream trace{out};
  live_source part{profile_of({event("First", 10, 20)}), 1'000'000};
  part.data.losses = {{"events dropped", "drain more often", 3}};
  REQUIRE(trace.append(part));
  CHECK(has(text, R"({"name":"First","ph":"X","ts":10.000,"dur":10.000,"pid":7,"tid":1})"));
  text.clear();

  part.data.timeline.labels[0].name = "Second";
  part.data.threads[0].name = "named late";
  part.data.timeline.events[0].start += 1000;
  part.frequency += 50;
  REQUIRE(trace.append(part));
  CHECK(has(text, R"({"name":"Second","ph":"X","ts":1010.000,"dur":10.000,"pid":7,"tid":1})"));
  CHECK(has(text, R"("tid":1,"args":{"name":"named late"})"));
  CHECK(!has(text, "events dropped"));
  REQUIRE(trace.finish());
  CHECK(text.ends_with("}\n]\n"));
  CHECK(trace.append(part).code() == bp::errc::wrong_state);
}

TEST_CASE("a stream reports a failed output to the end") {
  struct {
    static bool write(std::string_view) { return false; }
  } broken;
  bp::format::perfetto::stream trace{broken};
  CHECK(trace.append(every_kind()).code() == bp::errc::write_failed);
  CHECK(trace.finish().code() == bp::errc::write_failed);
}

TEST_CASE("a name longer than the buffer is written whole") {
  const std::string name(300'000, 'n');
  CHECK(has(written(bp::format::chrome{}, profile_of({event(name, 0, 1)})), '"' + name + '"'));
}

}  // namespace trace_test
