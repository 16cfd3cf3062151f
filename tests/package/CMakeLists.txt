brickprof_add_script_test(package COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py ${CMAKE_CXX_COMPILER})

# These install this build's library, which a sanitizer would make useless to other programs.
if(BRICKPROF_INSTALL AND BRICKPROF_BUILD_COMPILED AND NOT BRICKPROF_SANITIZE)
  set(check python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_compiled.py ${CMAKE_CXX_COMPILER} ${PROJECT_BINARY_DIR})
  brickprof_add_script_test(package_compiled COMMAND ${check} Installed)
  brickprof_add_script_test(package_compiled_mixed OPTIONAL COMMAND ${check} Mixed)
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_NVCC_EXECUTABLE)
    brickprof_add_script_test(package_compiled_cuda OPTIONAL COMMAND
                              ${CMAKE_COMMAND} -E env NVCC=${CUDAToolkit_NVCC_EXECUTABLE} ${check} Nvcc)
  endif()
endif()
