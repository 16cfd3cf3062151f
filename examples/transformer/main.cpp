// Profiles a small decoder: a prompt in one batch, then one token at a time.

#include <cstdio>
#include <vector>

#include <brickprof/peaks.hpp>
#include <brickprof/report.hpp>

#include "decoder.hpp"
#include "profiling.hpp"

int main() {
  // [peaks]
  const bp::analysis_options machine{.peaks =
                                         Profiler::compiled_in ? bp::measure_peaks() : bp::machine_peaks{}};
  prof.get<Report>().set_analysis(&machine);
  prof.get<Statistics>().set_analysis(&machine);
  // [peaks]

  constexpr std::size_t prompt_length = 48;
  constexpr int new_tokens = 64;
  decoder model{/*seed=*/2024, /*workers=*/2};
  std::vector<std::size_t> tokens(prompt_length);
  for (std::size_t at = 0; at < prompt_length; ++at) tokens[at] = at * 37 % decoder::vocabulary;

  BRICKPROF_NAME_THREAD(prof, "main");
  {
    BRICKPROF_TAG(prof, "phase", "prefill");
    tokens.push_back(model.next_token(tokens));
    BRICKPROF_STEP(prof, prompt_length);
  }
  // [steps]
  for (int count = 0; count < new_tokens; ++count) {
    BRICKPROF_TAG(prof, "phase", "decode");
    tokens.push_back(model.next_token({&tokens.back(), 1}));
    BRICKPROF_STEP(prof, 1);
  }
  // [steps]

  // [flush]
  if (const bp::status flushed = prof.flush(); !flushed) {
    std::fprintf(stderr, "%s\n", flushed.message());
    return 1;
  }
  // [flush]

  // The cache is right if a fresh model, given everything at once, says what this one said last.
  prof.disable();
  const std::size_t last = tokens.back();
  tokens.pop_back();
  if (decoder{2024, 2}.next_token(tokens) != last) {
    std::fputs("the cached and the batched run disagree\n", stderr);
    return 1;
  }
  if (Profiler::compiled_in)
    std::puts(
        "\nOpen transformer.trace.json at https://ui.perfetto.dev. The statistics are in transformer.json.");
}
