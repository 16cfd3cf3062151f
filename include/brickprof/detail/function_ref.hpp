#pragma once
// How a template hands a callable to a plain function. It neither allocates nor needs <functional>.

#include <type_traits>

namespace brickprof::inline v1::detail {

template <class Signature>
class function_ref;

/// Refers to a callable that outlives it, as C++26's `std::function_ref` does.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
 public:
  template <class Callable>
    requires std::is_object_v<Callable> && std::is_invocable_r_v<Result, const Callable&, Arguments...>
  function_ref(const Callable& callable) noexcept
      : callable_(&callable), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(arguments...);
        }) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

template <class View>
using view_visitor = function_ref<void(const View&)>;

}  // namespace brickprof::inline v1::detail
