find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_program(GRIDKILN_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# Builds FOLDER/*.cpp into the program gridkiln-FOLDER-tests, linked to the libraries that follow.
function(gridkiln_test_program folder)
  set(program gridkiln-${folder}-tests)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${program} ${sources} no_cache.cpp)
  target_link_libraries(${program} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main rapidcheck)
  target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  # Tests spend their time in the library; optimizing them only slows the build.
  target_compile_options(${program} PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${program} --gtest_brief=1 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

gridkiln_test_program(compiler gridkiln::compiler)
gridkiln_test_program(llvm gridkiln::llvm gridkiln-llvm-headers ${GRIDKILN_LLVM_LIBRARIES})
gridkiln_test_program(legalize)
gridkiln_test_program(device gridkiln::compiler)
add_subdirectory(device/kernels)
gridkiln_test_program(frontend gridkiln::compiler)
gridkiln_test_program(program gridkiln::compiler)
gridkiln_test_program(kernels gridkiln::compiler)
gridkiln_test_program(cache gridkiln::compiler)
gridkiln_test_program(bundle gridkiln::runtime)

# The CUDA driver is tested against the toolkit's cuda.h, and against a test double that is built on it.
find_path(GRIDKILN_CUDA_INCLUDE cuda.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(GRIDKILN_CUDA_INCLUDE)
  add_library(fake-cuda SHARED runtime/fake_cuda/fake_cuda.cpp)
  target_include_directories(fake-cuda SYSTEM PUBLIC ${GRIDKILN_CUDA_INCLUDE})
  target_compile_options(fake-cuda PRIVATE -O0)
  set_target_properties(fake-cuda PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake-cuda)
  gridkiln_test_program(runtime gridkiln::compiler fake-cuda)
  target_sources(gridkiln-runtime-tests PRIVATE ${PROJECT_SOURCE_DIR}/src/runtime/drivers/cuda/target.cpp)
  # An RPATH comes before LD_LIBRARY_PATH, where the real driver may be.
  target_link_options(gridkiln-runtime-tests PRIVATE LINKER:--disable-new-dtags)
else()
  add_test(NAME runtime COMMAND ${CMAKE_COMMAND} -E echo "skipped: no cuda.h; install the CUDA toolkit or set CUDA_HOME")
  set_tests_properties(runtime PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()

add_test(NAME examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/check ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  ${PROJECT_SOURCE_DIR}/examples)

add_test(NAME lit COMMAND ${GRIDKILN_LIT} --verbose --succinct --no-progress-bar --show-unsupported
  --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/lit)

if(NOT GRIDKILN_SANITIZE)
  add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
endif()
