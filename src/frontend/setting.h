#pragma once

#include "frontend/clang/run.h"

namespace gridkiln::frontend {

/// Decides where headers are looked for.
Setting makeSetting(const CudaOptions &options, llvm::StringRef architecture, bool hosted);

/// The job's `-D` options, as directives.
std::string defineMacros(llvm::ArrayRef<std::string> defines);

/// What follows the prelude and precedes the source: the target's and the job's macros, and the implicit includes.
std::string openingDirectives(const Setting &setting);

} // namespace gridkiln::frontend
