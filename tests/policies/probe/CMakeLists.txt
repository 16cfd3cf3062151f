brickprof_add_tests(probe allocations.cpp meters.cpp perf_events.cpp notes.cpp presets.cpp)

# A program of its own, because it replaces new and delete. Sanitizers that replace them cannot link with it.
if(NOT BRICKPROF_SANITIZE MATCHES "thread|memory")
  brickprof_add_tests(global_new global_new.cpp)
  if(NOT BRICKPROF_SANITIZE)
    # Valgrind 3.19 cannot read clang's DWARF 5, nor take over a `new` that was inlined.
    target_compile_options(test_global_new PRIVATE -g0 -O0)
    brickprof_add_script_test(allocations_match_valgrind OPTIONAL
                              COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/match_valgrind $<TARGET_FILE:test_global_new>)
  endif()
endif()
