brickprof_add_tests(core bricks.cpp recording.cpp selection.cpp ../policies/clock/clocks.cpp
                    ../policies/storage/storage.cpp)
add_subdirectory(process)
