#pragma once

#include "compiler/compilation.h"
#include "targets/ptx/architecture.h"

namespace gridkiln::ptx {

/// Whether libdevice, an embedded library or the CUDA driver defines this symbol.
bool provides(llvm::StringRef symbol);

/// See `Target::linkLibraries`.
void linkLibraries(compiler::Compilation &compilation, const Architecture &architecture);

} // namespace gridkiln::ptx
