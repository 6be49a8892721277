#pragma once

#include "compiler/compilation.h"
#include "targets/ptx/architecture.h"

namespace gridkiln::ptx {

/// The version to write when the code needs nothing newer: the job's, else the oldest that the target and CUDA 12.0
/// share. Throws if the job asks for one that does not suit the target.
unsigned basePtxVersion(const Architecture &architecture, const Options &options);

/// The version for the final module: the base, or the assembler's newest when the code may need more.
unsigned choosePtxVersion(compiler::Compilation &compilation, const Architecture &architecture);

} // namespace gridkiln::ptx
