#pragma once
/// \file
/// A profiler for TensorFlow Lite Micro's interpreter. It includes nothing of TensorFlow's.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <brickprof/basic_profiler.hpp>
#include <brickprof/platform.hpp>

/// Hooks for inference engines.
namespace brickprof::inline v1::adapters {

/// Records each operator as a brick, whose category is the operator's type. One task at a time may use it.
///
/// Inside `invoke`, operators are numbered from 0 in the order that they run, as in "CONV_2D #3"; those in
/// the subgraph of a control-flow operator are named as in "ADD in #3". Outside it, they are named by type
/// alone. Operators nested deeper than `Depth` are charged to the one that holds them.
///
/// \tparam Base `tflite::MicroProfilerInterface`.
template <class Base, profiler_like Profiler, std::size_t Depth = 4>
  requires std::is_polymorphic_v<Base> && (Depth > 0)
class tflite_micro final : public Base {
  static_assert(
      !Profiler::compiled_in || Profiler::setup_type::names::name_count > 0,
      "brickprof: adapters::tflite_micro needs dynamic_names<Count, Bytes>, with a name for each layer");

 public:
  /// `model` goes before each name, to tell apart the layers of two models. Its text must outlive this.
  explicit tflite_micro(Profiler& profiler, std::string_view model = {}) noexcept
      : profiler_(profiler), model_(model) {}

  /// Returns `interpreter.Invoke()`, recorded as one step.
  template <class Interpreter>
    requires requires(Interpreter& interpreter) { interpreter.Invoke(); }
  decltype(std::declval<Interpreter&>().Invoke()) invoke(Interpreter& interpreter) {
    const invocation running{*this};
    return interpreter.Invoke();
  }

  std::uint32_t BeginEvent([[maybe_unused]] const char* tag) override {
    if constexpr (Profiler::compiled_in) {
      std::uint32_t handle = 0;
      while (handle < Depth && taken_[handle]) ++handle;
      if (handle == Depth) return handle;
      taken_[handle] = true;
      if (handle == 0) ++layers_;
      if (profiler_.enabled()) open(handle, detail::view_of(tag));
      return handle;
    }
    return 0;
  }

  /// A handle that is not open is ignored.
  void EndEvent(std::uint32_t handle) override {
    if (!Profiler::compiled_in || handle >= Depth) return;
    scopes_[handle].close();
    taken_[handle] = false;
  }

#if !BRICKPROF_HAS_OS
  /// The virtual destructor would otherwise link `free`.
  static void operator delete(void* /*object*/) noexcept {}
#endif

 private:
  struct invocation {
    tflite_micro& owner;

    explicit invocation(tflite_micro& adapter) noexcept : owner(adapter) {
      owner.layers_ = 0;
      owner.numbered_ = true;
      owner.profiler_.begin_step();
    }
    invocation(const invocation&) = delete;
    invocation& operator=(const invocation&) = delete;
    ~invocation() {
      owner.numbered_ = false;
      owner.profiler_.step();
    }
  };

  void open(std::uint32_t handle, std::string_view type) noexcept {
    // Filled from the end, so that a long name loses its start and keeps its number.
    char name[80];
    std::size_t first = sizeof(name);
    const auto prepend = [&](std::string_view text) {
      for (std::size_t left = text.size(); left > 0 && first > 0; --left) name[--first] = text[left - 1];
    };
    if (numbered_) {
      std::uint32_t number = layers_ - 1;
      do {
        name[--first] = static_cast<char>('0' + number % 10);
        number /= 10;
      } while (number != 0);
      prepend(handle == 0 ? " #" : " in #");
    }
    prepend(type);
    if (!model_.empty()) prepend("/");
    prepend(model_);
    scopes_[handle] = profiler_.scope(named{std::string_view{name + first, sizeof(name) - first}, type});
  }

  Profiler& profiler_;
  std::string_view model_;
  typename Profiler::scope_type scopes_[Depth];
  std::uint32_t layers_ = 0;
  bool taken_[Depth]{};
  bool numbered_ = false;
};

}  // namespace brickprof::inline v1::adapters

#endif
#include <brickprof/detail/epilogue.hpp>
