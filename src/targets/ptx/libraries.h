#pragma once

#include "compiler/compilation.h"
#include "targets/ptx/architecture.h"

namespace gridkiln::ptx {

/// Whether the CUDA driver defines this function, with these parameters, so that it may stay undefined in the code.
bool matchesDriverFunction(const llvm::Function &function);

/// Whether libdevice, an embedded library or the CUDA driver defines this symbol.
bool provides(llvm::StringRef symbol);

/// See `Target::linkLibraries`.
void linkLibraries(compiler::Compilation &compilation, const Architecture &architecture);

/// What the device library needs of this target.
void linkPrimitives(compiler::Compilation &compilation);

} // namespace gridkiln::ptx
