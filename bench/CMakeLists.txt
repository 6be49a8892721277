find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gridkiln-bench ${sources})
target_link_libraries(gridkiln-bench PRIVATE gridkiln::compiler CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(gridkiln-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(gridkiln-bench PRIVATE LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(gridkiln-bench gridkiln)

# The program finds its kernels in ../share/gridkiln, so that it can be moved.
file(GLOB kernels CONFIGURE_DEPENDS kernels/* ${PROJECT_SOURCE_DIR}/tests/inputs/corpus/numba_*_ptx.ll)
foreach(kernel ${kernels})
  cmake_path(GET kernel FILENAME name)
  configure_file(${kernel} ${PROJECT_BINARY_DIR}/share/gridkiln/kernels/${name} COPYONLY)
endforeach()
