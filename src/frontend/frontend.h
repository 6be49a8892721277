#pragma once

#include "compiler/compilation.h"

namespace gridkiln::frontend {

/// The `compiler::FrontEnd` for CUDA C++.
std::unique_ptr<llvm::Module> readCuda(compiler::Compilation &compilation, const Source &source, DebugInfo level);

/// What decides, besides the job, where headers are found: a part of the cache's key.
std::string headerEnvironment(const CudaOptions &options);

} // namespace gridkiln::frontend
