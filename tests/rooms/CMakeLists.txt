brickprof_add_script_test(rooms COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_rooms.py)
