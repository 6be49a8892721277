#pragma once

#include "compiler/compilation.h"
#include "targets/ptx/architecture.h"

namespace gridkiln::ptx {

/// The newest PTX version that the installed ptxas reads; nothing if there is none.
std::optional<unsigned> assemblerPtxVersion();

/// Replaces the artifact's PTX with a cubin, and fills in each kernel's resources.
void assemble(compiler::Compilation &compilation, const Architecture &architecture);

} // namespace gridkiln::ptx
