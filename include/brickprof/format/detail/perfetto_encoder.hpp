#pragma once
/// \file
/// The bytes of a Perfetto trace.

#if !__has_include(<protozero/pbf_writer.hpp>)
#error "brickprof: format::perfetto needs protozero (Debian: libprotozero-dev; conda-forge: protozero)"
#endif
#if !defined(__cpp_exceptions) && !defined(__clang__)
#error "brickprof: format::perfetto needs -fexceptions with g++, for protozero's headers; it throws nothing"
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <protozero/pbf_writer.hpp>

#include <brickprof/detail/concat.hpp>
#include <brickprof/format/detail/escaped.hpp>
#include <brickprof/format/detail/trace_stream.hpp>
#include <brickprof/format/escape.hpp>

namespace brickprof::inline v1::detail {

/// Field numbers and values from Perfetto's trace.proto, by message.
namespace perfetto_proto {
// clang-format off
struct trace { enum : std::uint32_t { packet = 1 }; };
struct packet { enum : std::uint32_t { chrome_events = 5, clock_snapshot = 6, timestamp = 8, sequence = 10,
                                       event = 11, interned = 12, flags = 13, track = 60 }; };
struct flags { enum : std::uint32_t { clears_state = 1, needs_state = 2 }; };
struct bundle { enum : std::uint32_t { metadata = 2 }; };
struct metadata { enum : std::uint32_t { name = 1, text = 2 }; };
struct snapshot { enum : std::uint32_t { clock = 1 }; };
struct clock { enum : std::uint32_t { id = 1, timestamp = 2, realtime_id = 1, boottime_id = 6 }; };
struct track { enum : std::uint32_t { uuid = 1, name = 2, process = 3, thread = 4, parent = 5, counter = 8 }; };
struct owner { enum : std::uint32_t { pid = 1, tid = 2, thread_name = 5, process_name = 6 }; };
struct counter { enum : std::uint32_t { unit = 3, unit_name = 6, nanoseconds_unit = 1, bytes_unit = 3 }; };
struct event { enum : std::uint32_t { category = 3, annotation = 4, type = 9, name = 10, track = 11,
                                      value = 44, flow = 47, flow_end = 48 }; };
struct type { enum : std::uint32_t { begin = 1, end = 2, instant = 3, counter = 4 }; };
struct interned { enum : std::uint32_t { category = 1, name = 2, annotation = 3 }; };
struct entry { enum : std::uint32_t { id = 1, text = 2 }; };
struct annotation { enum : std::uint32_t { name = 1, boolean = 2, unsigned_integer = 3, signed_integer = 4,
                                           real = 5, text = 6 }; };
// clang-format on
}  // namespace perfetto_proto

class perfetto_encoder {
  using message = protozero::pbf_writer;
  using packet = perfetto_proto::packet;

 public:
  explicit perfetto_encoder(writer& out) : out_(out) {}

  void begin(const source_info& info) {
    using namespace perfetto_proto;
    send([&](message& body) {
      message events{body, packet::chrome_events};
      message about{events, bundle::metadata};
      about.add_string(metadata::name, "brickprof-version");
      about.add_string(metadata::text, "1");
    });
    if (info.wall_base_ns <= 0) return;
    send([&](message& body) {
      message clocks{body, packet::clock_snapshot};
      for (const std::uint32_t id : {clock::boottime_id, clock::realtime_id}) {
        message reading{clocks, snapshot::clock};
        reading.add_uint32(clock::id, id);
        reading.add_int64(clock::timestamp, id == clock::realtime_id ? info.wall_base_ns : 0);
      }
    });
  }

  void process(const process_view& process) {
    using namespace perfetto_proto;
    describe(process_uuid(process.id), [&](message& row) {
      message about{row, track::process};
      about.add_uint32(owner::pid, process.id);
      if (!process.name.empty()) add_text(about, owner::process_name, process.name);
    });
  }

  void track(const track_view& view) {
    using namespace perfetto_proto;
    describe(view.number, [&](message& row) {
      if (view.is_main) {
        message about{row, track::thread};
        about.add_uint32(owner::pid, view.process);
        about.add_uint32(owner::tid, view.number);
        add_text(about, owner::thread_name, view.title);
      } else {
        row.add_uint64(track::parent, process_uuid(view.process));
        add_text(row, track::name, view.title);
      }
    });
    if (held_.size() <= view.number) held_.resize(view.number + 1);
  }

  void event(const event_view& event, const placement& at) {
    using perfetto_proto::type;
    if (event.kind == event_kind::counter) {
      const std::uint64_t row = counter_uuid(event);
      send_event(at.time.start, type::counter, row,
                 [&](message& body) { body.add_double(perfetto_proto::event::value, event.value); });
    } else if (at.time.start == at.time.end) {
      out_ << encode_start(event, at, type::instant);
    } else {
      send_event(at.time.end, type::end, at.track, [](message&) {});
      release(held_[at.track], at.time);
      held_[at.track].push_back({at.time, encode_start(event, at, type::begin)});
    }
  }

  void lost(const loss& /*shown as a note*/) {}

  void note(std::string_view text, const track_view& row, std::uint64_t time_ns) {
    const std::uint64_t name = intern(perfetto_proto::interned::name, text);
    send_event(time_ns, perfetto_proto::type::instant, row.number,
               [&](message& body) { body.add_uint64(perfetto_proto::event::name, name); });
  }

  /// Each part interns afresh, which bounds the memory of a long stream.
  void end_part() {
    for (std::vector<held_start>& starts : held_) {
      for (const held_start& start : starts) out_ << start.bytes;
      starts.clear();
    }
    labels_.clear();
    interned_.clear();
  }

  void finish() {}

 private:
  struct held_start {
    interval time;
    std::string bytes;
  };

  struct label_ids {
    std::uint64_t name = 0;
    std::uint64_t category = 0;
  };

  static constexpr std::uint64_t process_uuid(std::uint32_t id) noexcept {
    return (std::uint64_t{1} << 32U) + id;
  }

  /// Perfetto orders equal times as the file does, and an end closes whatever is open. So a start waits
  /// until no end can meet it any more, and never overtakes its parent's.
  void release(std::vector<held_start>& starts, interval next) {
    std::size_t kept = starts.size();
    while (kept > 0 && !starts[kept - 1].time.contains(next)) --kept;
    for (std::size_t at = kept; at < starts.size(); ++at) {
      const interval time = starts[at].time;
      if (time.start == next.end || (kept > 0 && time.start == starts[kept - 1].time.start)) {
        std::swap(starts[kept++], starts[at]);
      } else {
        out_ << starts[at].bytes;
      }
    }
    starts.resize(kept);
  }

  static void add_text(message& to, std::uint32_t field, std::string_view text) {
    to.add_string(field, escaped(terminal_text{text}));
  }

  /// The bytes are valid until the next packet.
  template <std::invocable<message&> Fill>
  const std::string& encode(Fill fill) {
    packet_.clear();
    message whole{packet_};
    message body{whole, perfetto_proto::trace::packet};
    body.add_uint32(packet::sequence, 1);
    fill(body);
    return packet_;
  }

  template <std::invocable<message&> Fill>
  void send(Fill fill) {
    out_ << encode(fill);
  }

  template <std::invocable<message&> Fill>
  void describe(std::uint64_t uuid, Fill fill) {
    send([&](message& body) {
      message row{body, packet::track};
      row.add_uint64(perfetto_proto::track::uuid, uuid);
      fill(row);
    });
  }

  template <std::invocable<message&> Fill>
  const std::string& encode_event(std::uint64_t time_ns, std::uint32_t type, std::uint64_t row, Fill fill) {
    using perfetto_proto::event;
    return encode([&](message& body) {
      body.add_uint64(packet::timestamp, time_ns);
      if (type == perfetto_proto::type::begin || type == perfetto_proto::type::instant) {
        body.add_uint32(packet::flags, perfetto_proto::flags::needs_state);
      }
      message inner{body, packet::event};
      inner.add_uint32(event::type, type);
      inner.add_uint64(event::track, row);
      fill(inner);
    });
  }

  template <std::invocable<message&> Fill>
  void send_event(std::uint64_t time_ns, std::uint32_t type, std::uint64_t row, Fill fill) {
    out_ << encode_event(time_ns, type, row, fill);
  }

  const std::string& encode_start(const event_view& view, const placement& at, std::uint32_t type) {
    using perfetto_proto::event;
    const label_ids ids = ids_of(view);
    arguments_.clear();
    const auto gather = [&](const argument_view& each) {
      arguments_.emplace_back(intern(perfetto_proto::interned::annotation, each.key), each);
    };
    for_each_shown_field(view, at.time, gather);
    std::for_each(view.arguments.begin(), view.arguments.end(), gather);
    return encode_event(at.time.start, type, uuid_of(view, at), [&](message& body) {
      body.add_uint64(event::name, ids.name);
      if (ids.category != 0) body.add_uint64(event::category, ids.category);
      if (view.flow != 0)
        body.add_fixed64(on_device(view.kind) ? event::flow_end : event::flow, global_flow(view));
      for (const auto& [key, each] : arguments_) add_annotation(body, key, each);
    });
  }

  static void add_annotation(message& body, std::uint64_t key, const argument_view& each) {
    using perfetto_proto::annotation;
    message to{body, perfetto_proto::event::annotation};
    to.add_uint64(annotation::name, key);
    switch (each.type) {
      case value_type::signed_integer: return to.add_uint64(annotation::signed_integer, each.bits);
      case value_type::unsigned_integer: return to.add_uint64(annotation::unsigned_integer, each.bits);
      case value_type::boolean: return to.add_bool(annotation::boolean, each.bits != 0);
      case value_type::text: return add_text(to, annotation::text, each.text);
      case value_type::real: break;
    }
    if (!is_finite(std::bit_cast<double>(each.bits))) return add_text(to, annotation::text, "not finite");
    to.add_fixed64(annotation::real, each.bits);
  }

  /// Track 0 is Perfetto's own for the whole trace.
  static std::uint64_t uuid_of(const event_view& event, const placement& at) noexcept {
    if (event.kind != event_kind::instant || event.reach == instant_reach::thread) return at.track;
    return event.reach == instant_reach::process ? process_uuid(event.process) : 0;
  }

  std::uint64_t counter_uuid(const event_view& event) {
    using namespace perfetto_proto;
    const auto [found, is_new] = counters_.try_emplace(
        concat({integer_text(event.process), escaped(json_string{event.name}), event.unit}),
        (std::uint64_t{2} << 32U) + counters_.size());
    if (!is_new) return found->second;
    describe(found->second, [&](message& row) {
      row.add_uint64(track::parent, process_uuid(event.process));
      add_text(row, track::name, event.name);
      message about{row, track::counter};
      if (event.unit == "ns" || event.unit == "B") {
        about.add_uint32(counter::unit, event.unit == "B" ? counter::bytes_unit : counter::nanoseconds_unit);
      } else {
        add_text(about, counter::unit_name, event.unit);
      }
    });
    return found->second;
  }

  label_ids ids_of(const event_view& event) {
    using perfetto_proto::interned;
    if (event.label >= labels_.size()) labels_.resize(std::size_t{event.label} + 1);
    label_ids& ids = labels_[event.label];
    if (ids.name == 0) {
      ids = {intern(interned::name, event.name),
             event.category.empty() ? 0 : intern(interned::category, event.category)};
    }
    return ids;
  }

  std::uint64_t intern(std::uint32_t table, std::string_view text) {
    using namespace perfetto_proto;
    const auto [found, is_new] = interned_.try_emplace({table, std::string{text}}, interned_.size() + 1);
    const std::uint64_t id = found->second;
    if (!is_new) return id;
    send([&](message& body) {
      body.add_uint32(packet::flags, flags::needs_state | (id == 1 ? flags::clears_state : 0U));
      message tables{body, packet::interned};
      message row{tables, table};
      row.add_uint64(entry::id, id);
      add_text(row, entry::text, text);
    });
    return id;
  }

  writer& out_;
  std::string packet_;
  std::vector<std::vector<held_start>> held_;  // By track.
  std::vector<label_ids> labels_;
  std::vector<std::pair<std::uint64_t, argument_view>> arguments_;
  std::map<std::pair<std::uint32_t, std::string>, std::uint64_t> interned_;
  std::map<std::string, std::uint64_t> counters_;
};

}  // namespace brickprof::inline v1::detail
