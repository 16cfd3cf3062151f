add_library(format_missing_header OBJECT missing_header.cpp)
target_link_libraries(format_missing_header PRIVATE brickprof_development)
function(expect_missing name sink header)
  set(includes $<TARGET_PROPERTY:format_missing_header,INCLUDE_DIRECTORIES>)
  add_test(NAME format_${name}_names_its_header COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DSINK=${sink} "-I$<JOIN:${includes},;-I>"
                   ${CMAKE_CURRENT_SOURCE_DIR}/missing_header.cpp)
  set_tests_properties(format_${name}_names_its_header PROPERTIES
                       PASS_REGULAR_EXPRESSION "error: [^\n]*needs #include <brickprof/${header}>"
                       FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()
expect_missing(json_sink json<> report.hpp)
expect_missing(trace_sink chrome<> format/chrome.hpp)
expect_missing(file_output csv<bp::file<>> policies/sink/file.hpp)
