#include <cstddef>
#include <cstdlib>
#include <exception>
#include <limits>
#include <new>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "commands.hpp"

namespace {

namespace command = brickprof::command;

constexpr const char* overview = R"(Input, told apart by content, plain or gzipped ("-" is standard input):
  brickprof's statistics JSON, traces and wire captures, and Chrome-format traces
  from PyTorch, ONNX Runtime, TensorFlow, clang and others.

Examples:
  brickprof report run.trace.json
  brickprof report pytorch.json.gz -o report.html
  brickprof diff before/ after/ --threshold 5
  brickprof convert capture.bin run.pftrace
  brickprof merge rank*.trace.json -o all.trace.json

Exit status: 0 for success, 1 for a regression, 2 for bad use or input.)";

constexpr const char* report_examples = R"(Examples:
  brickprof report run.trace.json --top 10
  brickprof report pytorch.json.gz --format json
  brickprof report run.json -o report.html --peak-gflops 1200 --peak-gbps 90)";

constexpr const char* diff_examples =
    R"(Give several runs a side, taken in turn, so that noise can be told from change.

Examples:
  brickprof diff before.json after.json
  brickprof diff before/ after/ --threshold 5 --format markdown -o comment.md)";

constexpr const char* convert_examples = R"(The name of OUT gives the format:
  .trace.json  Chrome trace       .json  statistics    .html      report
  .pftrace     Perfetto trace     .csv   statistics    .tfevents  TensorBoard
  .folded      folded stacks      .txt   report        .wire      wire capture

Examples:
  brickprof convert capture.bin run.trace.json
  brickprof convert pytorch.json.gz run.pftrace)";

constexpr const char* merge_examples = R"(The name of OUT gives the format, as for convert.

Example:
  brickprof merge rank0.trace.json rank1.trace.json -o all.trace.json)";

/// CLI11's own ranges let NaN through, and print their bounds in full.
CLI::Validator number(bool may_be_zero) {
  const auto check = [may_be_zero](const std::string& text) -> std::string {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const bool in_range =
        (may_be_zero ? value >= 0 : value > 0) && value <= std::numeric_limits<double>::max();
    if (!text.empty() && *end == '\0' && in_range) return {};
    return "expected a number " + std::string{may_be_zero ? "from" : "above"} + " 0, not '" + text + "'";
  };
  return {check, ""};
}

CLI::Validator not_empty() {
  return {[](const std::string& text) -> std::string { return text.empty() ? "expected a text" : ""; }, ""};
}

CLI::App* add_command(CLI::App& app, const char* name, const char* summary, const char* examples,
                      command::request& asked) {
  CLI::App* added = app.add_subcommand(name, summary)->footer(examples);
  added->add_option("--max-size", asked.reading.max_bytes, "Refuse input that unpacks to more (default 4GiB)")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(number(true))
      ->type_name("SIZE");
  const auto add_texts = [&](const char* flag, std::vector<std::string>& texts, const char* type,
                             const char* help) {
    added->add_option(flag, texts, help)->allow_extra_args(false)->check(not_empty())->type_name(type);
  };
  add_texts("--by", asked.reading.tag_keys, "KEY",
            "Group calls by this tag, or this argument of a trace's events");
  add_texts("--device-tracks", asked.reading.device_tracks, "TEXT",
            "A process or thread with this in its name is a device");
  add_texts("--ignore-tracks", asked.reading.ignore_tracks, "TEXT",
            "Do not count a process or thread with this in its name");
  return added;
}

void add_peaks(CLI::App& to, command::request& asked) {
  CLI::Option* flops = to.add_option("--peak-gflops", asked.peaks.gigaflops_per_second,
                                     "The machine's peak GFLOP/s, for the roofline");
  CLI::Option* bytes = to.add_option("--peak-gbps", asked.peaks.gigabytes_per_second,
                                     "The machine's peak memory GB/s, for the roofline");
  flops->check(number(false))->type_name("N")->needs(bytes);
  bytes->check(number(false))->type_name("N")->needs(flops);
}

void add_page_options(CLI::App& to, command::request& asked, const std::vector<std::string>& formats) {
  to.add_option("--format", asked.format, "By default that of OUT's name, or text")
      ->check(CLI::IsMember(formats))
      ->type_name("NAME");
  to.add_option("-o,--output", asked.output, "Write here, not to standard output")->type_name("OUT");
  to.add_option("--top", asked.top, "Rows in each table; 0 for all")->check(number(true))->type_name("N");
}

int run(int argc, char** argv) {
  command::request asked;
  CLI::App app{"Reports on profiles and traces, compares them, converts and merges them.", "brickprof"};
  app.footer(overview);
  app.set_version_flag("--version", "brickprof " BRICKPROF_COMMAND_VERSION);
  app.require_subcommand(0, 1);

  CLI::App* report =
      add_command(app, "report", "Show where the time went, and what to fix first", report_examples, asked);
  report->add_option("FILE", asked.inputs, "Profiles or traces; several are summed")
      ->required()
      ->type_name("");
  add_page_options(*report, asked, {"text", "json", "csv", "html"});
  report->add_flag("--full", asked.full, "Give every table in the text report");
  add_peaks(*report, asked);

  std::string first;
  std::string second;
  CLI::App* diff = add_command(app, "diff", "Say whether a change made things slower", diff_examples, asked);
  diff->add_option("BASE", first, "A file, or a folder of runs")->required()->type_name("");
  diff->add_option("NEW", second, "A file, or a folder of runs")->required()->type_name("");
  diff->add_option("--threshold", asked.threshold_percent, "A smaller slowdown is no regression (default 10)")
      ->transform(
          [](const std::string& text) { return text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)); })
      ->check(number(true))
      ->type_name("PERCENT");
  add_page_options(*diff, asked, {"text", "markdown"});

  CLI::App* convert =
      add_command(app, "convert", "Write a profile in another format", convert_examples, asked);
  convert->add_option("IN", first, "A profile or a trace")->required()->type_name("");
  convert->add_option("OUT", asked.output, "The file to write")->required()->type_name("");
  add_peaks(*convert, asked);

  CLI::App* merge = add_command(app, "merge", "Align ranks on the wall clock, and name the straggler",
                                merge_examples, asked);
  merge->add_option("FILE", asked.inputs, "One profile or trace for each rank")->required()->type_name("");
  merge->add_option("-o,--output", asked.output, "The file to write")->required()->type_name("OUT");
  add_peaks(*merge, asked);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& misuse) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    throw command::error{std::string{misuse.what()} + "; see 'brickprof " +
                         (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help'"};
  }
  if (*report) return command::report(asked);
  if (*merge) return command::merge(asked);
  asked.inputs = {first};
  if (*convert) return command::convert(asked);
  asked.inputs.push_back(second);
  if (*diff) return command::diff(asked);
  throw command::error{"give a command: report, diff, convert or merge; see 'brickprof --help'"};
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::bad_alloc&) {
    command::complain("out of memory");
  } catch (const std::exception& problem) {
    command::complain(problem.what());
  }
  return command::failure;
}
