# The edges of a real process. Each of these is a program of its own.
brickprof_add_program(process_exit exit.cpp)
brickprof_add_script_test(process_exit COMMAND process_exit)

add_library(process_owner SHARED library.cpp owner.cpp)
add_library(process_user SHARED library.cpp)
add_library(process_plugin MODULE plugin.cpp)
brickprof_add_program(process_libraries libraries.cpp)
target_compile_definitions(process_owner PRIVATE LIBRARY_CALL=call_owner)
target_compile_definitions(process_user PRIVATE LIBRARY_CALL=call_user)
target_link_libraries(process_owner PUBLIC brickprof_development)
target_link_libraries(process_user PUBLIC process_owner)
target_link_libraries(process_plugin PRIVATE process_owner)
target_link_libraries(process_libraries PRIVATE process_user ${CMAKE_DL_LIBS})
set_target_properties(process_owner process_user process_plugin process_libraries PROPERTIES
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
add_dependencies(process_libraries process_plugin)
brickprof_add_script_test(process_libraries COMMAND process_libraries $<TARGET_FILE:process_plugin>)

set_tests_properties(process_exit process_libraries PROPERTIES LABELS unit)
add_dependencies(unit_tests process_exit process_libraries)

brickprof_add_program(process_hostile hostile.cpp)
brickprof_add_script_test(process_hostile
                          COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_hostile.py $<TARGET_FILE:process_hostile>)
