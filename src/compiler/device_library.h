// The functions of `gridkiln/device_api.h`. Most are portable C++ in `device/`, over primitives that each target
// chooses. Those that depend on their call's place or constants are built by passes. A job that calls none reads no
// bitcode.
#pragma once

#include "compiler/compilation.h"

#include <llvm/IR/InstrTypes.h>

namespace gridkiln::compiler {

/// Names that belong to the library, so that no resolver is asked for them.
bool isDeviceLibraryName(llvm::StringRef name);

/// Links the portable part.
void linkDeviceLibrary(Compilation &compilation);

/// For a target's hooks: links what is needed of these files of `device/`. Each may call those after it.
void linkLibraryFiles(Compilation &compilation, llvm::ArrayRef<llvm::StringRef> files);

/// The calls of a function that the module only declares. Each other use of it gets a function that calls it.
llvm::SmallVector<llvm::CallInst *> callsOfUndefined(llvm::Module &module, llvm::StringRef name);

/// Gives a call the type that the library expects, if only the address spaces of its arguments differ. Otherwise
/// reports an error and returns false.
bool conformCall(Compilation &compilation, llvm::CallBase &call, llvm::FunctionType *expected);

/// The library's work that needs inlining done first: atomics, launches and the kernel state.
/// Returns whether it changed the module.
bool bindDeviceLibrary(Compilation &compilation);

} // namespace gridkiln::compiler
