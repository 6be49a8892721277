# The CUDA C++ front end. Only clang/ sees Clang's headers.
set(generated ${CMAKE_CURRENT_BINARY_DIR})
set(prelude ${CMAKE_CURRENT_SOURCE_DIR}/prelude)

# Clang finds the embedded files under /gridkiln, both here and at run time.
set(table "")
set(contents "")
set(embedded_files "")
macro(embed name file)
  list(LENGTH embedded_files index)
  list(APPEND embedded_files ${file})
  string(APPEND table ".quad .Lname${index}, .Lbegin${index}, .Lend${index} - .Lbegin${index}\n")
  string(APPEND contents
    ".Lname${index}: .asciz \"${name}\"\n.balign 16\n.Lbegin${index}: .incbin \"${file}\"\n.Lend${index}: .byte 0\n")
endmacro()

file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${prelude} ${prelude}/[a-z]*)
foreach(name ${names})
  embed(${name} ${prelude}/${name})
endforeach()
set(device_api ${PROJECT_SOURCE_DIR}/include/gridkiln/device_api.h)
embed(include/gridkiln/device_api.h ${device_api})
set(prelude_files ${embedded_files})

file(GLOB names RELATIVE ${GRIDKILN_CLANG_HEADERS} ${GRIDKILN_CLANG_HEADERS}/std*.h ${GRIDKILN_CLANG_HEADERS}/__std*.h
  ${GRIDKILN_CLANG_HEADERS}/__float_*.h)
foreach(name ${names} float.h limits.h)
  embed(clang/${name} ${GRIDKILN_CLANG_HEADERS}/${name})
endforeach()

file(CONFIGURE OUTPUT overlay.yaml CONTENT [[
{"version": 0, "use-external-names": false,
 "roots": [{"type": "file", "name": "/gridkiln/include/gridkiln/device_api.h", "external-contents": "@device_api@"},
           {"type": "directory-remap", "name": "/gridkiln", "external-contents": "@prelude@"}]}
]] @ONLY)
file(STRINGS prelude/flags.txt flags)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude/flags.txt)
foreach(standard 11 14 17 20 23)
  set(output ${generated}/c++${standard}.pch)
  add_custom_command(OUTPUT ${output}
    COMMAND ${GRIDKILN_CLANG} -cc1 ${flags} -std=c++${standard} -aux-triple ${LLVM_HOST_TRIPLE} -target-cpu sm_75
            -ivfsoverlay ${generated}/overlay.yaml -fno-pch-timestamp -fpch-instantiate-templates
            -emit-pch /gridkiln/precompile.cu -o ${output}
    DEPENDS ${prelude_files} ${GRIDKILN_CLANG}
    COMMENT "Precompiling the CUDA prelude as C++${standard}"
    VERBATIM)
  embed(c++${standard}.pch ${output})
endforeach()

file(CONFIGURE OUTPUT embedded.s CONTENT [[
.section .rodata.gridkiln_prelude, "a"
@contents@
.section .data.rel.ro
.balign 8
.globl gridkiln_embedded_headers
.hidden gridkiln_embedded_headers
gridkiln_embedded_headers:
@table@.quad 0, 0, 0
]] @ONLY)
set_source_files_properties(${generated}/embedded.s PROPERTIES
  OBJECT_DEPENDS "${embedded_files}" COMPILE_OPTIONS -Wno-unused-command-line-argument)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/absent.cpp$")
add_library(gridkiln-frontend-objects OBJECT ${sources} ${generated}/embedded.s)
target_link_libraries(gridkiln-frontend-objects PRIVATE gridkiln-llvm-headers)
target_precompile_headers(gridkiln-frontend-objects REUSE_FROM gridkiln-compiler-objects)

file(GLOB sources CONFIGURE_DEPENDS clang/*.cpp)
add_library(gridkiln-clang-objects OBJECT ${sources})
target_link_libraries(gridkiln-clang-objects PRIVATE gridkiln-llvm-headers)
target_precompile_headers(gridkiln-clang-objects PRIVATE
  <clang/Frontend/CompilerInstance.h> <clang/Lex/Preprocessor.h> <clang/Sema/Sema.h> <llvm/IR/Module.h> <filesystem>)
set_source_files_properties(clang/host_folders.cpp PROPERTIES
  COMPILE_DEFINITIONS GRIDKILN_CLANG_HEADERS="${GRIDKILN_CLANG_HEADERS}")

add_library(gridkiln-no-frontend-objects OBJECT absent.cpp)
target_link_libraries(gridkiln-no-frontend-objects PRIVATE gridkiln-llvm-headers)
target_precompile_headers(gridkiln-no-frontend-objects REUSE_FROM gridkiln-compiler-objects)

# What a program or library links to have the front end.
add_library(gridkiln-frontend INTERFACE)
target_link_libraries(gridkiln-frontend INTERFACE
  $<TARGET_OBJECTS:gridkiln-frontend-objects> $<TARGET_OBJECTS:gridkiln-clang-objects> ${GRIDKILN_CLANG_LIBRARIES})
# See clang/accept_as_nvcc.cpp.
target_link_options(gridkiln-frontend INTERFACE
  LINKER:--wrap=_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE
  LINKER:--wrap=_ZN5clang4Sema19ActOnAttributedStmtERKNS_16ParsedAttributesEPNS_4StmtE
  LINKER:--wrap=_ZN5clang4Sema21ProcessDeclAttributesEPNS_5ScopeEPNS_4DeclERKNS_10DeclaratorE
  LINKER:--wrap=_ZN5clang4Sema15ActOnGCCAsmStmtENS_14SourceLocationEbbjjPPNS_14IdentifierInfoEN4llvm15MutableArrayRefIPNS_4ExprEEES9_S8_S9_jS1_)
add_dependencies(gridkiln-frontend gridkiln-frontend-objects gridkiln-clang-objects)
