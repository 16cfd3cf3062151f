# add_firmware(<target> <sources>...) makes <target>.elf for Arm's MPS2 board.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

# Boost lies beside the host's C library, whose headers the cross compiler must not see.
find_path(BOOST_HEADERS boost/hana.hpp PATHS /usr/include /usr/local/include REQUIRED)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/only_boost)
file(CREATE_LINK ${BOOST_HEADERS}/boost ${CMAKE_BINARY_DIR}/only_boost/boost SYMBOLIC)

set(here ${CMAKE_CURRENT_LIST_DIR})
add_library(board OBJECT ${here}/board.cpp)
target_include_directories(board PUBLIC ${here} ${here}/../../include ${here}/../../policies)
target_include_directories(board SYSTEM PUBLIC ${CMAKE_BINARY_DIR}/only_boost)
target_compile_options(board PUBLIC -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
target_link_options(board PUBLIC -T${here}/board.ld)

function(add_firmware target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE board)
  set_target_properties(${target} PROPERTIES SUFFIX .elf)
endfunction()
