# Each file here becomes bitcode, and all of them one assembly file that embeds them; see `embeddedBitcode`.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(STRINGS compile_flags.txt flags)
# CMake takes a relative path in a dependency file to be in the build folder.
list(TRANSFORM flags REPLACE "^-I" "-I${CMAKE_CURRENT_SOURCE_DIR}/")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS compile_flags.txt)

foreach(source ${sources})
  cmake_path(GET source STEM name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  add_custom_command(OUTPUT ${output}
    COMMAND ${GRIDKILN_CLANG} ${flags} -emit-llvm -c ${source} -o ${output} -MD -MF ${output}.d -MT ${output}
    DEPENDS ${source} compile_flags.txt
    DEPFILE ${output}.d
    VERBATIM)
  list(APPEND bitcode ${output})
  string(APPEND table ".quad .L${name}_name, .L${name}_begin, .L${name}_end - .L${name}_begin\n")
  string(APPEND contents
    ".L${name}_name: .asciz \"${name}\"\n.balign 8\n.L${name}_begin: .incbin \"${output}\"\n.L${name}_end:\n")
endforeach()

file(CONFIGURE OUTPUT embedded.s CONTENT [[
.section .rodata
@contents@
.section .data.rel.ro
.balign 8
.globl gridkiln_embedded_bitcode
.hidden gridkiln_embedded_bitcode
gridkiln_embedded_bitcode:
@table@.quad 0, 0, 0
]] @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.s PROPERTIES OBJECT_DEPENDS "${bitcode}")
add_library(gridkiln-device-objects OBJECT ${CMAKE_CURRENT_BINARY_DIR}/embedded.s)
target_compile_options(gridkiln-device-objects PRIVATE -Wno-unused-command-line-argument)
