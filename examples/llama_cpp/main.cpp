// Profiles llama.cpp on any GGUF model, and measures what the profiling costs.
// usage: profile_llama MODEL.gguf [PROMPT [TOKENS [ROUNDS [THREADS]]]]

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <brickprof/report.hpp>

#include <llama-cpp.h>
#include "observer.hpp"

namespace {

struct settings {
  std::string prompt;
  int tokens, rounds, threads;
};

int number_argument(const std::vector<std::string>& arguments, std::size_t at, int otherwise) {
  if (at >= arguments.size()) return otherwise;
  const std::string& text = arguments[at];
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < 1 || value > 1'000'000) {
    throw std::runtime_error{"expected a number from 1 to 1000000, not '" + text + "'"};
  }
  return value;
}

/// Greedy generation in a context of its own.
class generator {
 public:
  generator(llama_model& model, const settings& wanted, void (*set_callback)(llama_context_params&))
      : words_(llama_model_get_vocab(&model)), tokens_(wanted.tokens), prompt_(wanted.prompt.size() + 8) {
    const int count = llama_tokenize(words_, wanted.prompt.data(), static_cast<int>(wanted.prompt.size()),
                                     prompt_.data(), static_cast<int>(prompt_.size()), true, false);
    if (count <= 0) throw std::runtime_error{"the prompt gives no tokens"};
    prompt_.resize(static_cast<std::size_t>(count));
    llama_context_params params = llama_context_default_params();
    params.n_ctx = params.n_batch = static_cast<std::uint32_t>(count + tokens_);
    params.n_threads = params.n_threads_batch = wanted.threads;
    set_callback(params);
    context_.reset(llama_init_from_model(&model, params));
    if (!context_) throw std::runtime_error{"cannot make a context"};
  }

  template <bp::profiler_like Recorder>
  std::string run(Recorder& recorder) {
    llama_memory_clear(llama_get_memory(context_.get()), true);
    std::string text;
    llama_token token = step(recorder, "prompt", prompt_);
    for (int left = tokens_; left > 0 && !llama_vocab_is_eog(words_, token); --left) {
      std::array<char, 256> piece{};
      const int size = llama_token_to_piece(words_, token, piece.data(), piece.size(), 0, false);
      text.append(piece.data(), static_cast<std::size_t>(std::max(size, 0)));
      token = step(recorder, "generation", {&token, 1});
    }
    return text;
  }

 private:
  template <bp::profiler_like Recorder>
  llama_token step(Recorder& recorder, const char* phase, std::span<llama_token> batch) {
    BRICKPROF_TAG(recorder, "phase", phase);
    BRICKPROF_BEGIN_STEP(recorder);
    BRICKPROF_SCOPE_AS(op, recorder, bp::named("llama_decode", "host"));
    if (llama_decode(context_.get(), llama_batch_get_one(batch.data(), static_cast<int>(batch.size()))) !=
        0) {
      throw std::runtime_error{"llama_decode failed"};
    }
    BRICKPROF_NEXT(op, bp::named("sampling", "host"));
    const llama_token next = llama_sampler_sample(sampler_.get(), context_.get(), -1);
    BRICKPROF_STOP(op);
    BRICKPROF_STEP(recorder, batch.size());
    return next;
  }

  const llama_vocab* words_;
  int tokens_;
  std::vector<llama_token> prompt_;
  llama_context_ptr context_;
  llama_sampler_ptr sampler_{llama_sampler_init_greedy()};
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2 || arguments.size() > 6 || arguments[1].starts_with('-')) {
    throw std::runtime_error{"usage: profile_llama MODEL.gguf [PROMPT [TOKENS [ROUNDS [THREADS]]]]"};
  }
  const settings wanted{arguments.size() > 2 ? arguments[2] : "Once upon a time",
                        number_argument(arguments, 3, 64), number_argument(arguments, 4, 9),
                        number_argument(arguments, 5, 1)};
  llama_log_set(
      [](ggml_log_level level, const char* text, void* /*data*/) {
        if (level == GGML_LOG_LEVEL_ERROR) std::fputs(text, stderr);
      },
      nullptr);
  llama_backend_init();
  ggml_backend_load_all();
  const llama_model_ptr model{llama_model_load_from_file(arguments[1].c_str(), llama_model_default_params())};
  if (!model) throw std::runtime_error{"cannot load " + arguments[1]};

  // Without a callback, with an empty one, profiled and sampled: in turn, after a round that warms them all.
  std::array ways{generator{*model, wanted, [](llama_context_params&) {}},
                  generator{*model, wanted, observe_idly}, generator{*model, wanted, observe},
                  generator{*model, wanted, observe_samples}};
  std::array<std::string, 4> texts;
  std::vector<double> callback_cost;
  std::vector<double> profiler_cost;
  std::vector<double> sampler_cost;
  for (int round = 0; round <= wanted.rounds; ++round) {
    std::array<std::chrono::duration<double>, 4> took{};
    for (std::size_t way = 0; way < ways.size(); ++way) {
      prof.disable();
      if (way == 2) {
        prof.reset();
        prof.enable();
        prof.begin_step();  // Clears the last round's data before the timing starts.
      }
      const auto start = std::chrono::steady_clock::now();
      texts[way] = way == 3 ? ways[way].run(sampled) : ways[way].run(prof);
      took[way] = std::chrono::steady_clock::now() - start;
    }
    if (round == 0) continue;
    callback_cost.push_back(100 * (took[1] / took[0] - 1));
    profiler_cost.push_back(100 * (took[2] / took[1] - 1));
    sampler_cost.push_back(100 * (took[3] / took[0] - 1));
  }

  for (const bp::status& flushed : {prof.flush(), sampled.flush()}) {
    if (!flushed) throw std::runtime_error{flushed.message()};
  }
  std::printf("\n%s%s\n\nMedians of %d rounds:\n", wanted.prompt.c_str(), texts[2].c_str(), wanted.rounds);
  std::printf("  an empty callback, against none:      %+.1f%%\n", median(callback_cost));
  std::printf("  profiling, against an empty callback: %+.1f%%\n", median(profiler_cost));
  std::printf("  one step in 16, against no callback:  %+.1f%%\n", median(sampler_cost));
  const bool same = texts[2] == texts[0] && texts[3] == texts[0];
  std::printf("The text is %s without profiling.\n", same ? "the same" : "DIFFERENT");
  return same ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv, argv + argc});
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "profile_llama: %s\n", error.what());
    return 2;
  }
}
