find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_program(GRIDKILN_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# Builds FOLDER/*.cpp into the program gridkiln-FOLDER-tests, linked to the libraries that follow.
function(gridkiln_test_program folder)
  set(program gridkiln-${folder}-tests)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${program} ${sources})
  target_link_libraries(${program} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main rapidcheck)
  target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  # Tests spend their time in the library; optimizing them only slows the build.
  target_compile_options(${program} PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${program} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT GRIDKILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
endfunction()

gridkiln_test_program(compiler gridkiln::compiler)
gridkiln_test_program(legalize)

add_test(NAME lit COMMAND ${GRIDKILN_LIT} --verbose --succinct --no-progress-bar --show-unsupported
  --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/lit)
