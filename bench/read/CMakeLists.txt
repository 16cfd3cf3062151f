if(TARGET brickprof_command)
  add_custom_target(bench_read USES_TERMINAL DEPENDS brickprof_command
                    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/read.py $<TARGET_FILE:brickprof_command>
                            ${BRICKPROF_SHARED_DIR}/traces/kineto_diff_control.json.gz)
  add_custom_target(bench_scaling USES_TERMINAL DEPENDS brickprof_command
                    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/scaling.py $<TARGET_FILE:brickprof_command>)
endif()
