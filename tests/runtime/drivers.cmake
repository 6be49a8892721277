# Each vendor's driver is tested against the vendor's header, and against a test double that is built on it.

# The double takes the name of the real library, in a folder of its own.
function(gridkiln_driver_tests folder double source library version include)
  cmake_path(GET folder FILENAME name)
  if(NOT include)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${include}; install that vendor's headers")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    return()
  endif()
  add_library(${double} SHARED ${folder}/${source})
  target_include_directories(${double} SYSTEM PUBLIC ${include})
  target_compile_options(${double} PRIVATE -O0)
  set_target_properties(${double} PROPERTIES
    OUTPUT_NAME ${library} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${double})
  gridkiln_test_program(${folder} ${ARGN} ${double})
  # An RPATH comes before LD_LIBRARY_PATH, where the real driver may be.
  target_link_options(gridkiln-${name}-tests PRIVATE LINKER:--disable-new-dtags)
endfunction()

find_path(GRIDKILN_CUDA_INCLUDE cuda.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
gridkiln_driver_tests(runtime fake-cuda fake_cuda/fake_cuda.cpp cuda 1 ${GRIDKILN_CUDA_INCLUDE} gridkiln::compiler)
if(GRIDKILN_CUDA_INCLUDE)
  target_sources(gridkiln-runtime-tests PRIVATE ${PROJECT_SOURCE_DIR}/src/runtime/drivers/cuda/target.cpp)
endif()

find_path(GRIDKILN_HIP_INCLUDE hip/hip_runtime_api.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
gridkiln_driver_tests(runtime/hip fake-hip fake/fake_hip.cpp amdhip64 7 ${GRIDKILN_HIP_INCLUDE} gridkiln::runtime)

find_path(GRIDKILN_OPENCL_INCLUDE CL/cl_ext.h)
gridkiln_driver_tests(runtime/opencl fake-opencl fake/fake_opencl.cpp OpenCL 1 ${GRIDKILN_OPENCL_INCLUDE}
  gridkiln::runtime)
