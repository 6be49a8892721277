# LLVM's headers (gridkiln-llvm-headers) and its static libraries (GRIDKILN_LLVM_LIBRARIES).
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_program(GRIDKILN_CLANG NAMES clang-22 clang HINTS ${LLVM_TOOLS_BINARY_DIR} NAMES_PER_DIR REQUIRED)

add_library(gridkiln-llvm-headers INTERFACE)
target_include_directories(gridkiln-llvm-headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

llvm_map_components_to_libnames(GRIDKILN_LLVM_LIBRARIES
  AsmParser BitReader BitWriter Linker Passes nativecodegen X86AsmParser DebugInfoDWARF
  NVPTXCodeGen NVPTXDesc NVPTXInfo AMDGPUCodeGen AMDGPUAsmParser AMDGPUDesc AMDGPUInfo
  SPIRVCodeGen SPIRVDesc SPIRVInfo BPFCodeGen BPFAsmParser BPFDesc BPFInfo)

# Clang's static libraries, with the parts of LLVM that they need. Debian's CMake package for Clang would bring the
# shared LLVM with them.
set(GRIDKILN_CLANG_HEADERS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)
set(GRIDKILN_CLANG_LIBRARIES "")
foreach(part CodeGen Driver Frontend Options Parse Serialization Sema APINotes Edit Support AnalysisLifetimeSafety
             Analysis ASTMatchers AST Lex Basic)
  find_library(GRIDKILN_CLANG_${part} libclang${part}.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
  list(APPEND GRIDKILN_CLANG_LIBRARIES ${GRIDKILN_CLANG_${part}})
endforeach()
llvm_map_components_to_libnames(needed_by_clang
  Coverage FrontendDriver FrontendHLSL FrontendOpenMP Option Passes WindowsDriver)
list(APPEND GRIDKILN_CLANG_LIBRARIES ${needed_by_clang})
