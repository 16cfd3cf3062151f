#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include <brickprof/detail/engine.hpp>
#include <brickprof/detail/packed_work.hpp>

namespace brickprof::inline v1::detail {

/// Gathers an event's fields and hands it to the storage. Without event storage it does nothing.
template <profiler_setup Setup>
class event_builder {
 public:
  event_builder(engine<Setup>& core, thread_context<Setup>& thread) noexcept : core_(core), thread_(thread) {}

  void add(const field& one) noexcept {
    if constexpr (Setup::has_events) {
      if (count_ == Setup::config::max_fields) return core_.count(field_lost);
      fields_[count_++] = one;
    }
  }

  /// One of the event's own fields. They read as 0 when absent.
  void add(std::uint32_t key, std::uint64_t bits) noexcept {
    if (bits != 0) add(field{key, value_type::unsigned_integer, bits});
  }

  void add([[maybe_unused]] std::initializer_list<arg> arguments) noexcept {
    if constexpr (Setup::has_events) {
      for (const arg& each : arguments) add(core_.to_field(each, thread_));
    }
  }

  void add_work([[maybe_unused]] const work* done) noexcept {
    if constexpr (Setup::events_carry_work) {
      if (done == nullptr) return;
      add_pair(packed_work::flops_and_elements, done->flops, packed_work::large_elements, done->elements);
      add_pair(packed_work::bytes_in_and_out, done->bytes_in, packed_work::large_bytes_out, done->bytes_out);
    }
  }

  /// Moves over the arguments that one open scope was given.
  void take_arguments(std::uint32_t owner) noexcept {
    auto& open = thread_.arguments;
    std::uint32_t kept = 0;
    for (std::uint32_t at = 0; at < open.count; ++at) {
      if (open.owners[at] == owner) {
        add(open.fields[at]);
      } else {
        open.owners[kept] = open.owners[at];
        open.fields[kept++] = open.fields[at];
      }
    }
    open.count = kept;
  }

  /// The tags in force.
  void add_tags() noexcept {
    if constexpr (Setup::has_events) add_tags(thread_.tags);
  }

  /// A tag and those outside it, unless an argument or an inner tag has the same key. Add them last.
  void add_tags([[maybe_unused]] const active_tag* innermost) noexcept {
    if constexpr (Setup::has_events) {
      const std::uint32_t before = count_;
      for (const active_tag* tag = innermost; tag != nullptr; tag = tag->outer) {
        std::uint32_t at = 0;
        while (at < count_ && fields_[at].key != tag->stored.key) ++at;
        if (at == count_) add(tag->stored);
      }
      if constexpr (marks_tags) tag_count_ = count_ - before;
    }
  }

  /// `start` is a position on the profiler's time axis.
  void write(typename recorders_of<Setup>::shards& to, event_kind kind, std::uint32_t slot,
             std::uint64_t start, std::uint64_t duration) noexcept {
    if constexpr (Setup::has_events) {
      if (kind <= event_kind::span && duration < core_.timeline.shortest.peek()) return;
      if (kind != event_kind::scope) core_.axis.include(start);
      event_sample event{start, duration, slot, thread_.id.peek(), kind, count_, fields_};
      if constexpr (marks_tags) set_tag_count(event, tag_count_);
      recorders_of<Setup>::record(event, core_.objects, to, thread_.of_recorders);
    }
  }

 private:
  static constexpr bool marks_tags = has_os && Setup::has_events;

  void add_pair(std::uint32_t key, amount any, std::uint32_t key_if_large, amount small) noexcept {
    if (small.value >= packed_work::small_limit) add(key_if_large, std::exchange(small.value, 0));
    if ((any.value | small.value) != 0)
      add(field{key | static_cast<std::uint32_t>(small.value), value_type::unsigned_integer, any.value});
  }

  engine<Setup>& core_;
  thread_context<Setup>& thread_;
  std::uint32_t count_ = 0;
  [[no_unique_address]] only_if<marks_tags, std::uint32_t> tag_count_{};
  field fields_[Setup::has_events ? Setup::config::max_fields : 1];
};

}  // namespace brickprof::inline v1::detail
