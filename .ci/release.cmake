# Builds the release's examples against an installed brickprof, and runs them as the release's own tests did.
cmake_minimum_required(VERSION 3.24)
project(released_examples LANGUAGES CXX)
find_package(brickprof REQUIRED)
include(cmake/development.cmake)
enable_testing()

# hello stays header-only. For the others, the library is the only change.
target_link_libraries(brickprof_development
                      INTERFACE $<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,hello>>:brickprof::compiled>)
brickprof_add_folders(examples)

set(tests ${PROJECT_SOURCE_DIR}/tests)
find_program(command brickprof REQUIRED)
brickprof_add_script_test(transformer
                          COMMAND python3 ${tests}/examples/test_engines.py $<TARGET_FILE:transformer> Transformer.test_report)
brickprof_add_script_test(llama_cpp COMMAND python3 ${tests}/examples/test_engines.py $<TARGET_FILE:profile_llama> Llama)
brickprof_add_script_test(mpi COMMAND python3 ${tests}/tools/test_mpi.py ${command} $<TARGET_FILE:example_mpi>)
brickprof_add_script_test(cortex_m
                          COMMAND python3 ${tests}/embedded/firmware_test.py ${PROJECT_BINARY_DIR}/firmware ${command} Example.test_report)
