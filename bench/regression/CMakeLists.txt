if(NOT TARGET brickprof_command)
  return()
endif()
brickprof_add_program(bench_regression_engine engine.cpp)
target_compile_options(bench_regression_engine PRIVATE -O2)
brickprof_add_program(bench_regression_simulated simulated.cpp)
target_include_directories(bench_regression_simulated PRIVATE ${PROJECT_SOURCE_DIR}/tests)
add_custom_target(bench_regression USES_TERMINAL
                  COMMAND bench_regression_simulated
                  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/trials.py $<TARGET_FILE:bench_regression_engine>
                          $<TARGET_FILE:brickprof_command>)
