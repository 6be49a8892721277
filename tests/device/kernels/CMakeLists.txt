# Each NAME.cu here becomes NAME.inc: its IR as a string literal, for a test to include.
file(GLOB kernels CONFIGURE_DEPENDS *.cu)
foreach(kernel ${kernels})
  cmake_path(GET kernel STEM name)
  add_custom_command(OUTPUT ${name}.inc
    COMMAND ${GRIDKILN_CLANG} --cuda-device-only --offload-arch=sm_90 --cuda-feature=+ptx80 -nogpuinc -nogpulib
            -Wno-unknown-cuda-version -std=c++20 -O1 -Xclang -disable-llvm-passes -S -emit-llvm ${kernel} -o ${name}.ll
    COMMAND sed -e "1iR\"ir(" -e "$a)ir\"" ${name}.ll > ${name}.inc
    DEPENDS ${kernel} prelude.h
    VERBATIM)
  list(APPEND literals ${name}.inc)
endforeach()

add_custom_target(gridkiln-device-kernels DEPENDS ${literals})
add_dependencies(gridkiln-device-tests gridkiln-device-kernels)
target_include_directories(gridkiln-device-tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
