// Code that counts on a number of lanes says so in the module flag `gridkiln.warp-size`. A target then gives the
// portable warp functions exactly that width, or refuses them.
#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// 32 or 64; or 0 if any width will do.
unsigned assumedWarpSize(const llvm::Module &module);
void setAssumedWarpSize(llvm::Module &module, unsigned lanes);

/// Whether this is one of the portable warp functions.
bool dependsOnWarpSize(llvm::StringRef name);

/// For a target that has only one width, before it defines the warp functions: refuses their calls if the code counts
/// on another. `device` is as in "an NVIDIA GPU".
void requireWarpSize(llvm::Module &module, unsigned lanes, llvm::StringRef device);

} // namespace gridkiln::compiler
