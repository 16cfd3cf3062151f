#pragma once
/// \file
/// What every conformance suite returns. The suites need no test framework.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <string>
#include <string_view>
#include <vector>

/// One suite for each concept, to run on a policy of your own.
namespace brickprof::inline v1::conformance {

/// Converts to true if the policy kept every rule.
struct [[nodiscard]] result {
  std::vector<std::string> failures;  ///< The rules that it broke, each once.

  explicit operator bool() const noexcept { return failures.empty(); }

  void expect(bool kept, std::string_view rule) {
    for (const std::string& known : failures) kept = kept || known == rule;
    if (!kept) failures.emplace_back(rule);
  }

  /// The failures, one to a line.
  [[nodiscard]] std::string message() const {
    std::string lines;
    for (const std::string& rule : failures) lines += rule + '\n';
    return lines;
  }
};

}  // namespace brickprof::inline v1::conformance

#endif
#include <brickprof/detail/epilogue.hpp>
