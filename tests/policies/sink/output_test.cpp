#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <functional>

#include <brickprof/policies/sink/chrome.hpp>
#include <brickprof/policies/sink/csv.hpp>
#include <brickprof/policies/sink/folded.hpp>
#include <brickprof/policies/sink/html.hpp>
#include <brickprof/policies/sink/json.hpp>
#include <brickprof/policies/sink/tensorboard.hpp>
#include <brickprof/policies/sink/text.hpp>
#include <brickprof/save.hpp>

#include "format/samples.hpp"

namespace output_test {

using namespace samples;
namespace fs = std::filesystem;

/// A format of the user's, which writes its source's name.
struct name_only {
  static constexpr std::string_view suffix = ".name.txt";
  bool fails = false;

  template <bp::output Output>
  bp::status write(const bp::profile& from, Output& out) const {
    const bp::status sent = bp::write_bytes(out, from.name);
    return fails ? bp::status{bp::errc::missing_data} : sent;
  }
};

template <bp::output Output>
bp::status put(Output&& out, const std::string& text, bool fails = false) {
  bp::profile named;
  named.name = text;
  return bp::write_document(name_only{fails}, named, out);
}

/// For what changes a whole process. False also if the child dies of a signal.
bool holds_in_child(const std::function<bool()>& check) {
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child == 0) ::_exit(check() ? 0 : 1);
  int state = -1;
  return ::waitpid(child, &state, 0) == child && state == 0;
}

TEST_CASE("a file is replaced only by a complete document, and keeps its mode") {
  const scratch_folder folder;
  bp::file<> out{folder / "a.txt"};
  CHECK(!put(out, "partial", true));
  CHECK(folder.files() == 0);
  REQUIRE(put(out, "first"));
  fs::permissions(folder / "a.txt", fs::perms::owner_read | fs::perms::owner_write);
  CHECK(!put(out, "partial", true));
  CHECK(content_of(folder / "a.txt") == "first");
  REQUIRE(put(out, "second"));
  CHECK(content_of(folder / "a.txt") == "second");
  CHECK(fs::status(folder / "a.txt").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(folder.files() == 1);
}

TEST_CASE("a file that cannot grow gives a status and keeps the old content") {
  const scratch_folder folder;
  bp::file<> out{folder / "a.txt"};
  REQUIRE(put(out, "old"));
  CHECK(holds_in_child([&] {
    const rlimit tiny{10, 10};
    return ::setrlimit(RLIMIT_FSIZE, &tiny) == 0 &&
           put(out, std::string(100, 'x')).code() == bp::errc::write_failed;
  }));
  CHECK(content_of(folder / "a.txt") == "old");
  CHECK(folder.files() == 1);
}

TEST_CASE("messages name the path and the cause") {
  const scratch_folder folder;
  const auto message = [](const std::string& path) {
    return std::string{put(bp::file<>{path}, "x").message()};
  };
  CHECK(message(folder / "no/a.txt") == "cannot open " + folder / "no/a.txt: No such file or directory");
  CHECK(message(folder.path) == "cannot open " + folder.path + ": Is a directory");
  CHECK(message(std::string(5000, 'x')) == "cannot open the file: File name too long");
  CHECK(has(message(""), "no path"));
  CHECK(has(message(folder / std::string{"a\0b", 3}), "zero byte"));
  fs::create_symlink("loop", folder / "loop");
  CHECK(has(message(folder / "loop"), "symbolic links"));
  if (fs::is_character_file("/dev/full"))
    CHECK(message("/dev/full") == "cannot write /dev/full: No space left on device");
}

TEST_CASE("a symbolic link stays one, even where its target is new") {
  const scratch_folder folder;
  fs::create_directory(folder / "runs");
  fs::create_symlink("runs/1.txt", folder / "latest.txt");
  for (const char* text : {"new", "again"}) {
    REQUIRE(put(bp::file<>{folder / "latest.txt"}, text));
    CHECK(fs::is_symlink(folder / "latest.txt"));
    CHECK(content_of(folder / "runs/1.txt") == text);
  }
}

TEST_CASE("a FIFO is written directly, and one without a reader is an error") {
  const scratch_folder folder;
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  CHECK(put(bp::file<>{folder / "pipe"}, "lost").code() == bp::errc::open_failed);
  const int reader = ::open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  REQUIRE(put(bp::file<>{folder / "pipe"}, "sent"));
  std::string received(4, '\0');
  CHECK(::read(reader, received.data(), 4) == 4);
  CHECK(received == "sent");
  ::close(reader);
}

TEST_CASE("redirected standard output keeps its file and its order, in a forked child too") {
  const scratch_folder folder;
  CHECK(holds_in_child([&] {
    ::dup2(::open((folder / "log").c_str(), O_WRONLY | O_CREAT, 0600), STDOUT_FILENO);
    bp::file<"/dev/stdout"> named;
    named.forked();
    return std::printf("a") == 1 && put(named, "b") && std::printf("c") == 1 &&
           put(bp::standard_output{}, "d");
  }));
  CHECK(content_of(folder / "log") == "abcd");
}

TEST_CASE("a closed pipe gives a status, and leaves the signal as it was") {
  CHECK(holds_in_child([] {
    int ends[2]{};
    std::signal(SIGPIPE, SIG_DFL);
    if (::pipe(ends) != 0 || ::dup2(ends[1], STDERR_FILENO) < 0 || ::close(ends[0]) != 0) return false;
    const bp::status result = put(bp::standard_error{}, "x");
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    return has(result.message(), "standard error: Broken pipe") && sigismember(&mask, SIGPIPE) == 0 &&
           std::signal(SIGPIPE, SIG_DFL) == SIG_DFL;
  }));
}

TEST_CASE("patterns expand, and a forked child keeps off its parent's file") {
  const scratch_folder folder;
  const std::string pid = std::to_string(::getpid());
  const auto opened = [&](const std::string& name, bool forked) {
    bp::sink::csv<bp::file<"unused.csv">> sink;
    sink.output.set_path(folder / name);
    if (forked) sink.forked();
    return sink.write(bp::profile{}) ? fs::path{sink.output.opened_path()}.filename().string() : "";
  };
  std::string host(256, '\0');
  REQUIRE(::gethostname(host.data(), 255) == 0);
  CHECK(opened("%p-%h-%%p-%x%", false) == pid + "-" + host.c_str() + "-%p-%x%");
  CHECK(opened("v1.2.trace.json", true) == "v1.2." + pid + ".trace.json");
  CHECK(opened("a.csv", true) == "a." + pid + ".csv");
  CHECK(opened(".hidden", true) == ".hidden." + pid);
  CHECK(opened("a-%p.csv", true) == "a-" + pid + ".csv");
  CHECK(holds_in_child([&] {
    ::clearenv();
    const bool none = opened("%r", false) == "0";
    ::setenv("SLURM_PROCID", "1", 1);
    ::setenv("OMPI_COMM_WORLD_RANK", "12", 1);
    ::setenv("RANK", "../up", 1);
    return none && opened("%r", false) == "12";
  }));
}

TEST_CASE("a stream empties its file once, then appends, and takes back a failed part") {
  const scratch_folder folder;
  bp::file<> out{folder / "stream"};
  REQUIRE(put(out, "stale"));
  for (const std::string_view part : {"a", "failed", "b"}) {
    REQUIRE(out.open_stream());
    REQUIRE(out.write(part));
    REQUIRE(out.close(part != "failed"));
  }
  CHECK(content_of(folder / "stream") == "ab");
  CHECK(out.write("late").code() == bp::errc::wrong_state);
}

TEST_CASE("a string output appends whole documents") {
  std::string text = ">";
  CHECK(put(bp::string_output{text}, "a"));
  CHECK(!put(bp::string_output{text}, "failed", true));
  CHECK(text == ">a");
  CHECK(put(bp::string_output{}, "a").code() == bp::errc::open_failed);
}

template <class Format, class Sink>
void check_sink_and_save() {
  static constinit Sink sink;
  const auto bytes = std::as_bytes(std::span{&sink, 1});
  CHECK(std::all_of(bytes.begin(), bytes.end(), [](std::byte each) { return each == std::byte{}; }));
  const scratch_folder folder;
  const std::string suffix{Format::suffix};
  const bp::profile result = everything();
  sink.output.set_path(folder / "sink");
  REQUIRE(sink.write(result));
  REQUIRE(bp::save(result, folder / ("saved" + suffix)));
  CHECK(content_of(folder / "sink") == written(Format{}, result));
  CHECK(content_of(folder / ("saved" + suffix)) == content_of(folder / "sink"));
}

TEST_CASE("each sink starts as zero bytes, and writes what save does for its suffix") {
  check_sink_and_save<bp::format::text, bp::sink::text<bp::file<>>>();
  check_sink_and_save<bp::format::json, bp::sink::json<bp::file<>>>();
  check_sink_and_save<bp::format::csv, bp::sink::csv<bp::file<>>>();
  check_sink_and_save<bp::format::chrome, bp::sink::chrome<>>();
  check_sink_and_save<bp::format::folded, bp::sink::folded<>>();
  check_sink_and_save<bp::format::tensorboard, bp::sink::tensorboard<>>();
  check_sink_and_save<bp::format::html, bp::sink::html<>>();
}

TEST_CASE("save says what is wrong and leaves no file") {
  const scratch_folder folder;
  const bp::profile empty;
  const bp::status unknown = bp::save(empty, folder / "run.xml");
  CHECK(unknown.code() == bp::errc::unknown_format);
  CHECK(has(unknown.message(), "run.xml: the name must end in one of .txt .json .csv .trace.json"));
  CHECK(has(bp::save(empty, folder / "run.pftrace").message(), "format::perfetto"));
  CHECK(has(bp::save(empty, folder / "run.trace.json").message(), "storage::ring<N>"));
  CHECK(folder.files() == 0);
  CHECK(!bp::can_save("a.txt/run"));
  CHECK(bp::can_save("logs/events.out.tfevents.1.host"));
}

TEST_CASE("save knows the wire format") {
  const scratch_folder folder;
  REQUIRE(bp::save(every_kind(), folder / "run.wire"));
  CHECK(content_of(folder / "run.wire") == written(bp::format::wire{}, every_kind()));
}

TEST_CASE("save takes a format of the user's") {
  const scratch_folder folder;
  REQUIRE(bp::save<name_only>(everything(), folder / "run.name.txt"));
  CHECK(content_of(folder / "run.name.txt") == "decoder");
}

}  // namespace output_test
