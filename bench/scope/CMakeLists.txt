brickprof_need_package(benchmark libbenchmark-dev BRICKPROF_BUILD_BENCHMARKS)
add_compile_options(-O2)

brickprof_add_program(bench_scope HEADER_ONLY scope.cpp rows.cpp)
brickprof_add_program(bench_accuracy accuracy.cpp)
brickprof_add_program(bench_threads threads.cpp)
target_link_libraries(bench_threads PRIVATE benchmark::benchmark)
brickprof_add_program(bench_soak soak.cpp)

# Run it only through scripts/bench, which takes the network away first.
find_package(Tracy CONFIG QUIET HINTS ${BRICKPROF_PARTS}/tracy)
if(Tracy_FOUND)
  # The package names one of its folders by a relative path, which CMake refuses.
  set_property(TARGET Tracy::TracyClient PROPERTY INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
  brickprof_add_program(bench_tracy HEADER_ONLY scope.cpp rows.cpp)
  target_link_libraries(bench_tracy PRIVATE Tracy::TracyClient)
endif()
