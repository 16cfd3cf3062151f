#pragma once
// A source whose type is hidden, so that what reads it is compiled once.

#include <brickprof/detail/function_ref.hpp>
#include <brickprof/source.hpp>

namespace brickprof::inline v1::detail {

/// It is a `source` itself. Each view costs one indirect call, and nothing is copied.
class any_source {
 public:
  [[nodiscard]] virtual source_info info() const = 0;
  virtual void for_each_brick(view_visitor<brick_view> visit) const = 0;
  virtual void for_each_event(view_visitor<event_view> visit) const = 0;
  virtual void for_each_thread(view_visitor<thread_view> visit) const = 0;
  virtual void for_each_process(view_visitor<process_view> visit) const = 0;
  virtual void for_each_loss(view_visitor<loss> visit) const = 0;

 protected:
  ~any_source() = default;
};

template <source Source>
class erased_source final : public any_source {
 public:
  explicit erased_source(const Source& from) noexcept : from_(from) {}

  [[nodiscard]] const Source& original() const noexcept { return from_; }

  [[nodiscard]] source_info info() const override { return from_.info(); }
  void for_each_brick(view_visitor<brick_view> visit) const override { from_.for_each_brick(visit); }
  void for_each_event(view_visitor<event_view> visit) const override { from_.for_each_event(visit); }
  void for_each_thread(view_visitor<thread_view> visit) const override { from_.for_each_thread(visit); }
  void for_each_process(view_visitor<process_view> visit) const override { from_.for_each_process(visit); }
  void for_each_loss(view_visitor<loss> visit) const override { from_.for_each_loss(visit); }

 private:
  const Source& from_;
};

}  // namespace brickprof::inline v1::detail
