#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <brickprof/profile/collectives.hpp>
#include <brickprof/profile/detail/lower_case.hpp>

namespace brickprof::inline v1 {

namespace detail {

/// "oneShotAllReduce<half>" gives " one shot all reduce half ", and "NCCLKernel2" gives " nccl kernel 2 ".
inline std::string spaced_words(std::string_view name) {
  const auto kind_at = [&](std::size_t at) {
    const char byte = at < name.size() ? name[at] : ' ';
    if (byte >= 'a' && byte <= 'z') return 'a';
    if (byte >= 'A' && byte <= 'Z') return 'A';
    return byte >= '0' && byte <= '9' ? '0' : ' ';
  };
  std::string words = " ";
  char before = ' ';
  for (std::size_t at = 0; at <= name.size(); ++at) {
    const char kind = kind_at(at);
    const bool begins = kind == 'A' ? before != 'A' || kind_at(at + 1) == 'a'
                                    : kind != before && (kind != 'a' || before == '0');
    if (begins && before != ' ') words += ' ';
    if (kind != ' ') words += lower_case(name[at]);
    before = kind;
  }
  return words;
}

}  // namespace detail

BRICKPROF_DETAIL_API bool is_collective(std::string_view name) {
  // A space is the edge of a word, and '^' the start of the name. The first rule that matches decides.
  static constexpr struct {
    std::string_view words;
    bool is_collective;
  } rules[]{
      // Words that only look alike, and calls that set a library up or ask it something.
      {"smallreduce|smallgather|^ nccl comm init|^ mpi init|^ mpi finalize|^ mpi comm |^ mpi type |^ mpi "
       "wtime ",
       false},
      // The operations.
      {"allreduce|allgather|alltoall|reducescatter| all reduce| all gather| all to all| allto all| all 2 all|"
       " reduce scatter| collective permute| collective broadcast| cross replica sum| sendrecv| send recv ",
       true},
      // The libraries.
      {" nccl| pynccl| rccl| hccl| xccl| msccl| oneccl| one ccl | cncl| hcom | gloo | nvshmem| rocshmem|^ c "
       "10 d |"
       " horovod broadcast|^ mpi |^ pmpi |^ ccl | deep ep ",
       true},
      // Engines' own kernels, and barriers between ranks.
      {" cross device reduce| quickreduce| quick reduce | multi gpu barrier| dist barrier|"
       " distributed barrier|^ negotiate broadcast",
       true},
  };
  const std::string words = '^' + detail::spaced_words(name);
  for (const auto& rule : rules) {
    for (std::string_view rest = rule.words; !rest.empty();) {
      const std::string_view part = rest.substr(0, rest.find('|'));
      if (words.find(part) != std::string::npos) return rule.is_collective;
      rest.remove_prefix(part.size() < rest.size() ? part.size() + 1 : part.size());
    }
  }
  return false;
}

}  // namespace brickprof::inline v1
