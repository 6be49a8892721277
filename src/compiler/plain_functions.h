// For the targets that compile ordinary functions to an object file, with no grid of threads around them.
#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Marks the functions that the object exports, where call chains start.
constexpr llvm::StringLiteral exportedAttribute = "gridkiln-exported";

/// Reports each use of a GPU's threads, shared memory or services, and of an intrinsic that `isOwn` disowns.
void refuseDeviceFeatures(Compilation &compilation, llvm::function_ref<bool(llvm::StringRef intrinsic)> isOwn);

/// Generates assembly or an object, and lists the exported functions as the artifact's kernels.
void emitFunctions(Compilation &compilation);

} // namespace gridkiln::compiler
