#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <brickprof/profile/detail/call_paths.hpp>
#include <brickprof/profile/from_events.hpp>

namespace brickprof::inline v1 {

namespace detail {

/// Takes events by rising start. Each instant of a thread is charged to the open scope that began last, so
/// self times add up to the thread's busy time even where scopes overlap in part.
class event_tally {
 public:
  explicit event_tally(const timeline& source) : source_(source) {
    std::unordered_map<std::string_view, std::uint32_t> first_with_name;
    for (const event_label& label : source.labels) {
      const auto next = static_cast<std::uint32_t>(brick_of_.size());
      brick_of_.push_back(first_with_name.try_emplace(label.name, next).first->second);
    }
  }

  void add(const event& each) {
    if (latest_ == nullptr || each.thread != latest_->stats.id) latest_ = &tally_of(each);
    if (each.kind == event_kind::scope) {
      open(*latest_, each);
    } else if (each.kind == event_kind::step) {
      latest_->stats.steps.add_call(each.duration, 0, each.duration);
      latest_->stats.steps.elements = saturating_add(latest_->stats.steps.elements, each.amount);
    } else if (each.kind == event_kind::counter) {
      const event_label& label = source_.label_of(each);
      add_metric(metrics_[brick_of_[each.label]],
                 {label.name, label.unit, 1, each.value, each.value, each.value, each.value});
    } else if (has_duration(each.kind) && source_.label_of(each).category != annotation_category) {
      add_unnested(*latest_, each);
    }
  }

  void finish(profile& result) {
    std::unordered_map<std::uint32_t, std::size_t> totals;
    for (thread_stats& known : result.threads) {
      thread_stats& thread = threads_[known.id].stats;
      thread.id = known.id;
      thread.process = known.process;
      thread.name = std::move(known.name);
    }
    result.threads.clear();
    result.bricks.clear();
    result.steps = {};
    for (auto& [id, thread] : threads_) {
      run_until(thread, UINT64_MAX);
      result.steps += thread.stats.steps;
      for (std::size_t at = 0; at < thread.rows.size(); ++at) {
        const brick_stats& part = thread.stats.bricks[at];
        const auto [total, is_new] = totals.try_emplace(thread.rows[at].brick, result.bricks.size());
        if (is_new) {
          result.bricks.push_back(part);
        } else {
          add_brick(result.bricks[total->second], part, {});
        }
      }
      result.threads.push_back(std::move(thread.stats));
    }
    result.metrics.clear();
    for (auto& [label, metric] : metrics_) result.metrics.push_back(std::move(metric));

    // Children follow their parents, so one pass backwards sums every subtree.
    for (std::uint32_t index = node_count_; index-- > 0;) {
      call_node& node = paths_[index];
      node.total_ns = saturating_add(node.total_ns, node.self_ns);
      if (node.parent == call_node::no_parent) continue;
      paths_[node.parent].total_ns = saturating_add(paths_[node.parent].total_ns, node.total_ns);
    }
    result.call_tree = paths_.tree();
  }

 private:
  static constexpr std::uint32_t none = call_node::no_parent;

  struct row {
    std::uint32_t brick = 0;
    std::uint64_t covered_until = 0;  ///< The latest end of its scopes so far.
  };

  struct open_scope {
    std::uint64_t duration = 0;
    std::uint64_t end = 0;
    std::uint64_t once = 0;
    std::uint64_t self = 0;
    std::uint32_t row = 0;
    std::uint32_t node = 0;
    std::uint32_t parent = none;  ///< The place in the stack of the innermost scope that holds most of it.
  };

  struct thread_tally {
    thread_stats stats;
    std::vector<row> rows;  ///< Beside `stats.bricks`.
    std::unordered_map<std::uint32_t, std::uint32_t> row_of;
    std::vector<open_scope> stack;
    std::uint64_t now = 0;
  };

  thread_tally& tally_of(const event& each) {
    const auto [found, is_new] = threads_.try_emplace(each.thread);
    if (is_new) {
      found->second.stats.id = each.thread;
      found->second.stats.process = each.process;
    }
    return found->second;
  }

  std::uint32_t row_of(thread_tally& thread, const event& each) {
    const std::uint32_t brick = brick_of_[each.label];
    const auto [found, is_new] =
        thread.row_of.try_emplace(brick, static_cast<std::uint32_t>(thread.rows.size()));
    if (is_new) {
      thread.rows.push_back({brick});
      brick_stats& stats = thread.stats.bricks.emplace_back();
      stats.name = source_.label_of(each).name;
      stats.category = source_.label_of(each).category;
    }
    return found->second;
  }

  std::uint32_t node_of(std::uint32_t parent, const event& each) {
    const auto [found, is_new] = nodes_.try_emplace(std::uint64_t{parent} << 32U | brick_of_[each.label]);
    if (is_new) {
      found->second = paths_.child(parent, source_.label_of(each).name);
      ++node_count_;
    }
    return found->second;
  }

  void add_unnested(thread_tally& thread, const event& each) {
    const std::uint32_t at = row_of(thread, each);
    brick_stats& brick = thread.stats.bricks[at];
    timing& calls = on_device(each.kind) ? brick.device : brick;
    calls.add_call(each.duration, each.kind == event_kind::span ? 0 : each.duration, each.duration);
    calls.bytes_in = saturating_add(calls.bytes_in, each.amount);
    if (each.kind == event_kind::measured) count_call(node_of(none, each), each.duration);
  }

  void count_call(std::uint32_t node, std::uint64_t self) {
    ++paths_[node].count;
    paths_[node].self_ns = saturating_add(paths_[node].self_ns, self);
  }

  void open(thread_tally& thread, const event& each) {
    run_until(thread, each.start);
    open_scope scope{.duration = each.duration, .end = saturating_add(each.start, each.duration)};
    scope.row = row_of(thread, each);
    std::uint64_t& covered_until = thread.rows[scope.row].covered_until;
    scope.once = saturating_sub(scope.end, std::max(each.start, covered_until));
    covered_until = std::max(covered_until, scope.end);

    // Tools that round start and duration apart let a child run a little past its parent.
    const std::uint64_t middle = scope.end - each.duration / 2;
    if (!thread.stack.empty()) scope.parent = static_cast<std::uint32_t>(thread.stack.size() - 1);
    while (scope.parent != none && thread.stack[scope.parent].end < middle) {
      scope.parent = thread.stack[scope.parent].parent;
    }
    scope.node = node_of(scope.parent == none ? none : thread.stack[scope.parent].node, each);
    thread.stack.push_back(scope);
  }

  void run_until(thread_tally& thread, std::uint64_t time) {
    for (; !thread.stack.empty(); thread.stack.pop_back()) {
      open_scope& top = thread.stack.back();
      const std::uint64_t until = std::max(thread.now, std::min(top.end, time));
      top.self += until - std::exchange(thread.now, until);
      if (top.end > time) break;
      thread.stats.bricks[top.row].add_call(top.duration, top.self, top.once);
      count_call(top.node, top.self);
    }
    thread.now = time;
  }

  const timeline& source_;
  std::vector<std::uint32_t> brick_of_;  ///< For each label, the first label with its name.
  std::map<std::uint32_t, thread_tally> threads_;
  thread_tally* latest_ = nullptr;
  std::map<std::uint32_t, metric_stats> metrics_;
  detail::call_paths paths_;
  std::unordered_map<std::uint64_t, std::uint32_t> nodes_;
  std::uint32_t node_count_ = 0;
};

}  // namespace detail

BRICKPROF_DETAIL_API void derive_from_events(profile& result) {
  result.has_events = true;
  result.timeline.sort();
  const std::vector<event>& events = result.timeline.events;
  if (!events.empty() && (result.end_ns == 0 || events.front().start < result.begin_ns)) {
    result.begin_ns = events.front().start;
  }
  detail::event_tally tally{result.timeline};
  for (const event& each : events) {
    tally.add(each);
    result.end_ns = std::max(result.end_ns, detail::saturating_add(each.start, each.duration));
  }
  tally.finish(result);
  put_in_order(result);
}

}  // namespace brickprof::inline v1
