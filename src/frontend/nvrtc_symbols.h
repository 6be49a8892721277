#pragma once

#include "compiler/compilation.h"

namespace gridkiln::frontend {

/// Makes kernels and variables known to the driver as NVRTC does, since its clients look them up by name.
void matchNvrtcSymbols(compiler::Compilation &compilation, llvm::Module &module);

} // namespace gridkiln::frontend
