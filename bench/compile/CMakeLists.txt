# compile_time.py times this file. It is built here so that it gets the project's warnings.
brickprof_add_program(bench_own_profiler own_profiler.cpp)
