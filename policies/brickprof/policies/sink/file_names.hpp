#pragma once
/// \file
/// File names: patterns, a forked child's name, and symbolic links.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/platform.hpp>

#if BRICKPROF_HAS_OS
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#include <brickprof/detail/numbers.hpp>
#include <brickprof/policies/sink/file_output.hpp>

namespace brickprof::inline v1::detail {

/// The innermost launcher comes first: torchrun and mpirun both run inside Slurm jobs.
inline std::string_view launcher_rank() noexcept {
  for (const char* name :
       {"RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
    const char* found = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    const std::string_view rank = found == nullptr ? "" : found;
    if (!rank.empty() && rank.find_first_not_of("0123456789") == std::string_view::npos) return rank;
  }
  return "0";
}

/// Replaces `%p`, `%r`, `%h` and `%%`, and leaves any other `%`. Returns whether there was a `%p`.
inline bool expand_pattern(std::string_view pattern, file_path& path) noexcept {
  bool has_process = false;
  while (!pattern.empty()) {
    std::size_t used = 2;
    if (pattern.starts_with("%p")) {
      has_process = true;
      path.append(integer_text(::getpid()));
    } else if (pattern.starts_with("%r")) {
      path.append(launcher_rank());
    } else if (pattern.starts_with("%h")) {
      char host[256]{};
      path.append(::gethostname(host, sizeof host - 1) == 0 ? host : "unknown");
    } else {
      path.append(pattern.substr(0, 1));
      if (!pattern.starts_with("%%")) used = 1;
    }
    pattern.remove_prefix(used);
  }
  return has_process;
}

/// "run.trace.json" becomes "run.1234.trace.json", which is still known by its suffix.
inline void insert_process_id(file_path& path) noexcept {
  const file_path whole = path;
  const std::string_view name = whole.view();
  std::size_t dot = name.ends_with(".trace.json") ? name.rfind(".trace.json") : name.rfind('.');
  if (dot == std::string_view::npos || dot <= name.rfind('/') + 1) dot = name.size();
  path.cut_to(dot);
  path.append(".");
  path.append(integer_text(::getpid()));
  path.append({name.data() + dot, name.size() - dot});
}

/// True for a name that stands for a file that the process already has open.
inline bool names_a_descriptor(const file_path& path) noexcept {
  return path.view().starts_with("/dev/fd/") || path.view().starts_with("/proc/self/fd/");
}

/// Follows links to a file that need not exist yet. Returns an `errno` value.
inline int follow_links(file_path& path) noexcept {
  for (int hops = 0; hops < 40; ++hops) {
    if (path.too_long()) return ENAMETOOLONG;
    char target[file_path::capacity];
    const auto size = names_a_descriptor(path) ? 0 : ::readlink(path.c_str(), target, sizeof target);
    if (size <= 0) return 0;
    path.cut_to_folder();
    if (target[0] == '/') path.cut_to(0);
    path.append({target, static_cast<std::size_t>(size)});
  }
  return ELOOP;
}

}  // namespace brickprof::inline v1::detail
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
