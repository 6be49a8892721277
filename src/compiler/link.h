#pragma once

#include <llvm/Support/MemoryBufferRef.h>

namespace gridkiln::compiler {

class Compilation;

/// Links the job's libraries and its resolver's answers until nothing more can be defined. Then only kernels and the
/// variables that the host may use stay external.
void linkJobLibraries(Compilation &compilation);

/// Links, as internal symbols, what the module declares and this trusted bitcode defines; nothing else is read.
/// Returns whether anything was linked.
bool linkDeviceBitcode(Compilation &compilation, llvm::MemoryBufferRef bitcode);

/// The bitcode that the build made of `device/NAME.cpp`.
llvm::MemoryBufferRef embeddedBitcode(llvm::StringRef name);

} // namespace gridkiln::compiler
