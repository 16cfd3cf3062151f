#pragma once

#include <brickprof/policies/sink/file.hpp>

#if BRICKPROF_HAS_OS
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string_view>

namespace brickprof::inline v1::detail {

BRICKPROF_DETAIL_API status file_io::write(std::string_view bytes) noexcept {
  if (file_.mode == mode::closed) return status{errc::wrong_state, {"the file is not open"}};
  return write_descriptor(file_.descriptor, bytes, file_.target.view());
}

BRICKPROF_DETAIL_API status file_io::close(bool keep) noexcept {
  const mode was = file_.mode;
  file_.mode = mode::closed;
  if (was == mode::closed || was == mode::borrowed) return {};
  int error = 0;
  if (was == mode::appending && !keep &&
      ::ftruncate(file_.descriptor, static_cast<off_t>(file_.size_at_open)) != 0) {
    error = errno;
  }
  if (::close(file_.descriptor) != 0 && errno != EINTR) error = errno;
  if (was == mode::replacing) {
    if (keep && error == 0 && std::rename(file_.temporary.c_str(), file_.target.c_str()) != 0) {
      error = errno;
    }
    if (!keep || error != 0) ::unlink(file_.temporary.c_str());
  }
  return error == 0 ? status{} : system_failure(errc::write_failed, file_.target.view(), error);
}

BRICKPROF_DETAIL_API status file_io::open(std::string_view pattern, bool as_stream) noexcept {
  // What a forked child finds open is its parent's, and not the child's to take back.
  if (file_.mode != mode::closed && file_.mode != mode::borrowed && file_.opener != ::getpid()) {
    file_.mode = mode::direct;
  }
  static_cast<void>(close(file_.mode == mode::appending));
  if (file_.chosen.too_long()) return system_failure(errc::open_failed, "the file", ENAMETOOLONG);
  if (pattern.empty()) return status{errc::open_failed, {"the file has no path: call set_path"}};
  if (pattern.find('\0') != std::string_view::npos) {
    return status{errc::open_failed, {"the file's path holds a zero byte"}};
  }
  file_path path;
  const bool has_process = expand_pattern(pattern, path);
  if (file_.forked && !has_process && !is_special(path)) insert_process_id(path);
  file_.target = path;
  file_.opener = ::getpid();
  int error = follow_links(file_.target);
  if (error == 0) {
    error = is_special(file_.target) ? open_direct() : as_stream ? open_appending() : open_temporary();
  }
  if (error == 0) return {};
  return system_failure(errc::open_failed, path.too_long() ? "the file" : path.view(), error);
}

BRICKPROF_DETAIL_API int file_io::standard_stream_of(const file_path& path) noexcept {
  struct stat named{};
  if (::stat(path.c_str(), &named) != 0) return -1;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat held{};
    if (::fstat(descriptor, &held) == 0 && held.st_dev == named.st_dev && held.st_ino == named.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

BRICKPROF_DETAIL_API bool file_io::is_special(const file_path& path) noexcept {
  struct stat named{};
  if (::stat(path.c_str(), &named) == 0 && !S_ISREG(named.st_mode)) return true;
  return names_a_descriptor(path) || standard_stream_of(path) >= 0;
}

BRICKPROF_DETAIL_API int file_io::open_with(const file_path& path, int flags, mode next) noexcept {
  file_.descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0666);
  if (file_.descriptor < 0) return errno;
  file_.mode = next;
  return 0;
}

BRICKPROF_DETAIL_API int file_io::open_direct() noexcept {
  file_.descriptor = standard_stream_of(file_.target);
  // Without O_NONBLOCK, a FIFO that no one reads would hang the program.
  if (file_.descriptor < 0) return open_with(file_.target, O_APPEND | O_NONBLOCK, mode::direct);
  file_.mode = mode::borrowed;
  return 0;
}

BRICKPROF_DETAIL_API int file_io::open_appending() noexcept {
  const int start = file_.streaming_process == file_.opener ? 0 : O_TRUNC;
  if (const int error = open_with(file_.target, O_CREAT | O_APPEND | start, mode::appending)) return error;
  file_.streaming_process = file_.opener;
  file_.size_at_open = ::lseek(file_.descriptor, 0, SEEK_END);
  return 0;
}

BRICKPROF_DETAIL_API int file_io::open_temporary() noexcept {
  struct stat old{};
  const bool exists = ::stat(file_.target.c_str(), &old) == 0;
  if (exists ? ::access(file_.target.c_str(), W_OK) != 0 : errno != ENOENT) return errno;
  int error = EEXIST;
  for (long attempt = 0; error == EEXIST && attempt < 10'000; ++attempt) {
    file_.temporary = file_.target;
    file_.temporary.cut_to_folder();
    file_.temporary.append(".brickprof-");
    file_.temporary.append(integer_text(file_.opener));
    file_.temporary.append("-");
    file_.temporary.append(integer_text(attempt));
    error = file_.temporary.too_long() ? ENAMETOOLONG
                                       : open_with(file_.temporary, O_CREAT | O_EXCL, mode::replacing);
  }
  if (error == 0 && exists) ::fchmod(file_.descriptor, old.st_mode & 0777U);
  return error;
}

}  // namespace brickprof::inline v1::detail
#endif
