brickprof_add_tests(core bricks.cpp names.cpp overlaps.cpp recording.cpp sampling.cpp selection.cpp
                    ../policies/clock/clocks.cpp
                    ../policies/storage/storage.cpp)
add_subdirectory(process)
