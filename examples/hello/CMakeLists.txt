brickprof_add_program(hello HEADER_ONLY hello.cpp)
add_test(NAME example_hello COMMAND ${CMAKE_COMMAND} -E env BRICKPROF=1 $<TARGET_FILE:hello>)
set_tests_properties(example_hello PROPERTIES PASS_REGULAR_EXPRESSION "\nAttention +100 .*\nDecode +100 ")
