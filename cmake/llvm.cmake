# LLVM's headers (gridkiln-llvm-headers) and its static libraries (GRIDKILN_LLVM_LIBRARIES).
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_program(GRIDKILN_CLANG NAMES clang-22 clang HINTS ${LLVM_TOOLS_BINARY_DIR} NAMES_PER_DIR REQUIRED)

add_library(gridkiln-llvm-headers INTERFACE)
target_include_directories(gridkiln-llvm-headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

llvm_map_components_to_libnames(GRIDKILN_LLVM_LIBRARIES
  AsmParser BitReader BitWriter Linker Passes NVPTXCodeGen NVPTXDesc NVPTXInfo nativecodegen DebugInfoDWARF)
