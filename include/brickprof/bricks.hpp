#pragma once
/// \file
/// The typelist of bricks, and what is generated from it.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include <brickprof/detail/brick_index.hpp>
#include <brickprof/fixed_string.hpp>
#include <brickprof/vocabulary.hpp>

namespace brickprof::inline v1 {

/// A named unit of work.
template <fixed_string Name, fixed_string Category = "", fixed_string... Aliases>
struct brick {
  /// \cond
  using enum_type = void;
  static constexpr std::uint64_t value = 0;
  static constexpr std::size_t text_count = 2 + sizeof...(Aliases);
  static constexpr detail::raw_text texts[]{{Name.bytes, sizeof(Name.bytes) - 1},
                                            {Category.bytes, sizeof(Category.bytes) - 1},
                                            {Aliases.bytes, sizeof(Aliases.bytes) - 1}...};
  /// \endcond
};

/// A brick whose id is a value of the engine's own enum, which may be sparse.
template <auto Value, fixed_string Name, fixed_string Category = "", fixed_string... Aliases>
  requires std::is_enum_v<decltype(Value)>
struct enum_brick : brick<Name, Category, Aliases...> {
  /// \cond
  using enum_type = decltype(Value);
  static constexpr auto value = static_cast<std::uint64_t>(Value);
  /// \endcond
};

/// A `brick` or an `enum_brick`.
template <class Brick>
concept brick_like = requires { Brick::text_count; };

namespace detail {

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): each has its size beside it.
inline constexpr raw_text unlisted_texts[]{{unlisted_name.data(), unlisted_name.size()}, {}};
inline constexpr raw_text step_texts[]{{step_name.data(), step_name.size()}, {}};
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

template <class... Types>
struct type_list {};

template <class First = brick<"">, class...>
struct enum_of_first {
  using type = typename First::enum_type;
};

template <class Same, class>
using repeat = Same;

// Not constexpr, and never defined: the compiler's message about the call is the diagnosis.
void brickprof_no_brick_has_this_name_or_alias();

}  // namespace detail

/// The list of a profiler's bricks. Every lookup takes constant time, at compile time and at run time.
template <brick_like... Bricks>
class bricks {
  using bound_enum = typename detail::enum_of_first<Bricks...>::type;
  enum class generated_id : std::uint16_t {};

  static constexpr bool one_kind = std::same_as<detail::type_list<typename Bricks::enum_type...>,
                                                detail::type_list<detail::repeat<bound_enum, Bricks>...>>;
  static_assert(one_kind, "brickprof: list only brick<>, or only enum_brick<> values of one enum");

 public:
  /// The engine's enum, or else a generated one whose values are positions in the list.
  using id = std::conditional_t<std::is_void_v<bound_enum>, generated_id, bound_enum>;

  static constexpr std::size_t size = sizeof...(Bricks);

 private:
  // The two slots after the list have texts too, so that firmware finds every name in one way.
  static constexpr std::size_t text_rows = size + 2;
  static constexpr detail::brick_entry entries[text_rows]{
      {Bricks::texts, Bricks::text_count, Bricks::value}...,
      {detail::unlisted_texts, 2, 0},
      {detail::step_texts, 2, 0}};
  static constexpr auto extent = [] {
    struct {
      std::size_t texts = 0;
      std::size_t bytes = 0;
    } sum;
    for (const detail::brick_entry& entry : entries) {
      sum.texts += entry.text_count;
      for (std::size_t at = 0; at < entry.text_count; ++at) sum.bytes += entry.texts[at].size;
    }
    return sum;
  }();
  static constexpr detail::packed_texts<extent.texts, extent.bytes> texts{entries, text_rows};
  static constexpr auto names =
      detail::index_names<extent.texts - text_rows - 2>(entries, size, 2 * text_rows, texts);
  static constexpr detail::value_index<std::is_void_v<bound_enum> ? 0 : size> values{entries};

  static_assert(!names.has_duplicate, "brickprof: two bricks share a name or an alias; rename one");
  static_assert(!one_kind || !values.index.has_duplicate,
                "brickprof: two bricks have the same enum value; remove one");

 public:
  /// The id of a name or an alias. One that is not listed does not compile.
  static consteval id id_of(std::string_view name_or_alias) {
    const std::optional<id> found = find(name_or_alias);
    if (!found) detail::brickprof_no_brick_has_this_name_or_alias();
    return *found;
  }

  /// The id of a name or an alias, if it is listed.
  static constexpr std::optional<id> find(std::string_view name_or_alias) noexcept {
    const std::uint32_t index = index_of(name_or_alias, detail::hash_of(name_or_alias));
    return index < size ? std::optional<id>{id_at(index)} : std::nullopt;
  }

  /// `unlisted_name` for an id outside the list.
  static constexpr std::string_view name_of(id which) noexcept {
    return index_of(which) < size ? name_at(index_of(which)) : unlisted_name;
  }

  static constexpr std::string_view category_of(id which) noexcept {
    return index_of(which) < size ? category_at(index_of(which)) : std::string_view{};
  }

  /// \name By position in the list, which must be less than `size`
  /// @{
  static constexpr id id_at(std::size_t index) noexcept {
    return static_cast<id>(values.dense ? index : values.values[index]);
  }
  static constexpr std::string_view name_at(std::size_t index) noexcept { return texts[2 * index]; }
  static constexpr std::string_view category_at(std::size_t index) noexcept { return texts[2 * index + 1]; }
  /// @}

  /// The position in the list, or `size` for an id outside it.
  static constexpr std::uint32_t index_of(id which) noexcept {
    auto index = static_cast<std::uint64_t>(which);
    if constexpr (!values.dense) index = values.find(index);
    return static_cast<std::uint32_t>(index < size ? index : size);
  }

  /// Calls `visit(alias, name)` for each alias.
  template <std::invocable<std::string_view, std::string_view> Visit>
  static constexpr void for_each_alias(Visit visit) {
    for (std::size_t alias = 2 * text_rows; alias < extent.texts; ++alias) {
      visit(texts[alias], name_at(index_of(texts[alias], detail::hash_of(texts[alias]))));
    }
  }

  /// \cond
  BRICKPROF_DETAIL_INLINE static constexpr std::uint32_t index_of(std::string_view text,
                                                                  std::uint64_t hash) noexcept {
    return names.find(hash, [&](std::uint32_t key) { return texts[key] == text; });
  }
  /// \endcond
};

/// A `bricks<...>`, or a type derived from one.
template <class List>
concept brick_list = requires(typename List::id which) {
  { List::index_of(which) } -> std::same_as<std::uint32_t>;
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
