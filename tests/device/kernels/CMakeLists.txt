# Each NAME.cu here becomes NAME.inc: its IR as a string literal, for a test to include.
# Those in library/ are plain, unoptimized C++ with source lines, which reaches the device through device_api.h alone.
file(GLOB kernels CONFIGURE_DEPENDS *.cu library/*.cu)
foreach(kernel ${kernels})
  cmake_path(GET kernel STEM name)
  if(kernel MATCHES "/library/[^/]*$")
    set(flags -x c++ --target=nvptx64-nvidia-cuda -ffreestanding -fno-exceptions -I${PROJECT_SOURCE_DIR}/include
      -gline-tables-only -fdebug-compilation-dir=. -fdebug-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}/library/=)
    set(headers library/kernel.h ${PROJECT_SOURCE_DIR}/include/gridkiln/device_api.h)
  else()
    set(flags --cuda-device-only --offload-arch=sm_90 --cuda-feature=+ptx80 -nogpuinc -nogpulib
      -Wno-unknown-cuda-version -O1 -Xclang -disable-llvm-passes)
    set(headers prelude.h)
  endif()
  add_custom_command(OUTPUT ${name}.inc
    COMMAND ${GRIDKILN_CLANG} ${flags} -std=c++20 -S -emit-llvm ${kernel} -o ${name}.ll
    COMMAND sed -e "1iR\"ir(" -e "$a)ir\"" ${name}.ll > ${name}.inc
    DEPENDS ${kernel} ${headers}
    VERBATIM)
  list(APPEND literals ${name}.inc)
endforeach()

add_custom_target(gridkiln-device-kernels DEPENDS ${literals})
add_dependencies(gridkiln-device-tests gridkiln-device-kernels)
target_include_directories(gridkiln-device-tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
