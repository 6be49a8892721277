#pragma once

#include "compiler/compilation.h"

namespace gridkiln::frontend {

/// The `compiler::FrontEnd` for CUDA C++.
std::unique_ptr<llvm::Module> readCuda(compiler::Compilation &compilation, const Source &source, DebugInfo level);

} // namespace gridkiln::frontend
