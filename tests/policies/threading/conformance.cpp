#include <brickprof/conformance/storage.hpp>
#include <brickprof/conformance/threading.hpp>

#include "types.hpp"

namespace core_test::conformance {

using bp::conformance::check_storage;
using bp::conformance::check_threading;

TEST_CASE("the shipped storages conform") {
  CHECK(check_storage<bp::storage::totals>().failures == none);
  CHECK(check_storage<bp::storage::lean_totals>().failures == none);
  CHECK(check_storage<bp::storage::histogram>().failures == none);
  CHECK(check_storage<bp::storage::call_tree>().failures == none);
  CHECK(check_storage<bp::storage::by_tag<"phase">>().failures == none);
  CHECK(check_storage<bp::storage::ring<7>>().failures == none);
  CHECK(check_storage<bp::storage::buffer<7>>().failures == none);
}

TEST_CASE("the shipped threading policies conform") {
  CHECK(check_threading<bp::threading::single>().failures == none);
  CHECK(check_threading<bp::threading::per_thread>().failures == none);
  CHECK(check_threading<bp::threading::locked<std::mutex>>().failures == none);
}

namespace {  // A policy with internal linkage must draw no warning.

struct never_clears {
  using policy_kind = bp::kind::storage;

  template <bp::configuration Config>
  struct shard {
    bp::cell<std::uint64_t, true> calls;
    void record(const bp::sample& /*call*/) noexcept { calls.add(1); }
    void clear() noexcept {}
    void report(auto&& give) const { give(bp::loss{"calls", "none", calls.load()}); }
  };
};

}  // namespace

TEST_CASE("the storage suite finds a clear() that does nothing") {
  CHECK(check_storage<never_clears>().failures.at(0) == "clear() leaves nothing to report");
}

}  // namespace core_test::conformance
