#pragma once
/// \file
/// Finds room for slices, in bounded memory: trace viewers drop a slice that partly overlaps another.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <brickprof/platform.hpp>

namespace brickprof::inline v1::detail {

/// Times in nanoseconds.
struct interval {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  [[nodiscard]] constexpr bool contains(interval other) const noexcept {
    return start <= other.start && other.end <= end;
  }
  [[nodiscard]] constexpr bool overlaps(interval other) const noexcept {
    return start < other.end && other.start < end;
  }
};

/// How a slice lies among those that its track already holds.
struct slice_fit {
  std::uint32_t depth = 0;
  bool shares_start = false;  ///< It starts where its parent starts or a neighbour ends.
  bool shares_end = false;
};

/// Holds slices that nest. They come parents first, by rising start or by falling end; in a stream a later
/// part may also bring the parent of earlier ones.
class nesting_track {
 public:
  /// False if there is no room.
  BRICKPROF_DETAIL_INLINE bool add(interval slice, slice_fit& fit) {
    if (slice.start <= earlier_end_ && crosses_earlier_part(slice)) return false;
    bool shares_start = slice.start == earlier_end_ && slice.start > 0;
    bool shares_end = false;
    std::uint32_t depth = chain_size_;
    for (; depth > 0 && !chain_[depth - 1].contains(slice); --depth) {
      const interval& other = chain_[depth - 1];
      if (other.overlaps(slice)) return false;
      shares_start |= other.end == slice.start;
      shares_end |= other.start == slice.end;
    }
    if (depth > 0) {
      shares_start |= chain_[depth - 1].start == slice.start;
      shares_end |= chain_[depth - 1].end == slice.end;
    } else {
      remember(slice);
    }
    fit = {depth, shares_start, shares_end};
    // push_back would spill the slice and load it back whole, a stall that cost a sixth of a trace's time.
    if (depth == chain_.size()) chain_.emplace_back();
    chain_[depth] = slice;
    chain_size_ = depth + 1;
    return true;
  }

  void end_part() {
    chain_size_ = 0;
    earlier_.insert(earlier_.end(), outermost_.begin(), outermost_.end());
    outermost_.clear();
    std::sort(earlier_.begin(), earlier_.end(), [](interval a, interval b) { return a.end > b.end; });
    earlier_.resize(std::min(earlier_.size(), remembered));
    if (!earlier_.empty()) earlier_end_ = earlier_.front().end;
  }

 private:
  /// A slice that began before the latest of these is taken to nest, as all but misused timers do.
  static constexpr std::size_t remembered = 256;

  /// An equal start counts too: viewers take whichever came first for the parent.
  [[nodiscard]] bool crosses_earlier_part(interval slice) const {
    return std::any_of(earlier_.begin(), earlier_.end(), [&](interval other) {
      return other.overlaps(slice) && (other.start <= slice.start || other.end > slice.end);
    });
  }

  void remember(interval slice) {
    if (outermost_.size() == 2 * remembered) {
      if (slice.end <= outermost_.back().end) return;
      outermost_.erase(outermost_.begin(), outermost_.begin() + remembered);
    }
    outermost_.push_back(slice);
  }

  std::vector<interval> chain_;      // The last slice and its ancestors.
  std::vector<interval> outermost_;  // The latest of this part.
  std::vector<interval> earlier_;    // The latest outermost slices of earlier parts.
  std::uint64_t earlier_end_ = 0;
  std::uint32_t chain_size_ = 0;
};

/// Holds slices that do not overlap, which come in any order. Gaps far from the last slice are forgotten.
class flat_track {
 public:
  bool add(interval slice, slice_fit& fit) {
    while (!before_.empty() && before_.back().end > slice.start) shift(before_, after_);
    while (!after_.empty() && after_.back().end <= slice.start) shift(after_, before_);
    if (!after_.empty() && after_.back().start < slice.end) return false;
    fit = {0, !before_.empty() && before_.back().end == slice.start,
           !after_.empty() && after_.back().start == slice.end};
    // Perfetto's own format must get an end before the start that it meets, and holds back only the last.
    if (fit.shares_end && slice.start != slice.end && last_start_ != slice.end) return false;
    if (slice.start != slice.end) last_start_ = slice.start;
    before_.push_back(slice);
    forget_gaps(before_);
    forget_gaps(after_);
    return true;
  }

  void end_part() noexcept { last_start_.reset(); }

 private:
  static constexpr std::size_t remembered = 1024;

  static void shift(std::vector<interval>& from, std::vector<interval>& to) {
    to.push_back(from.back());
    from.pop_back();
  }

  static void forget_gaps(std::vector<interval>& side) {
    if (side.size() < 2 * remembered) return;
    interval& joined = side[remembered];
    joined = {std::min(joined.start, side[0].start), std::max(joined.end, side[0].end)};
    side.erase(side.begin(), side.begin() + remembered);
  }

  // The busy intervals on each side of the last position asked for, the nearest last.
  std::vector<interval> before_;
  std::vector<interval> after_;
  std::optional<std::uint64_t> last_start_;
};

/// As many tracks as its slices need.
template <class Track>
class track_set {
 public:
  /// Returns the first track with room.
  BRICKPROF_DETAIL_INLINE std::size_t add(interval slice, slice_fit& fit) {
    return !tracks_.empty() && tracks_[0].add(slice, fit) ? 0 : add_elsewhere(slice, fit);
  }

  void end_part() {
    for (Track& track : tracks_) track.end_part();
  }

 private:
  static constexpr std::size_t preferred = 16;

  /// Of very many tracks it tries a scattered few, to keep the time linear.
  BRICKPROF_DETAIL_OUTLINE std::size_t add_elsewhere(interval slice, slice_fit& fit) {
    for (std::size_t tried = 1; tried < std::min(tracks_.size(), 2 * preferred); ++tried) {
      const std::size_t index =
          tried < preferred ? tried : preferred + scattered() % (tracks_.size() - preferred);
      if (tracks_[index].add(slice, fit)) return index;
    }
    tracks_.emplace_back().add(slice, fit);
    return tracks_.size() - 1;
  }

  /// Steps by the golden ratio.
  std::size_t scattered() noexcept { return static_cast<std::size_t>((turn_ += 0x9E3779B97F4A7C15U) >> 32U); }

  std::vector<Track> tracks_;
  std::uint64_t turn_ = 0;
};

}  // namespace brickprof::inline v1::detail
