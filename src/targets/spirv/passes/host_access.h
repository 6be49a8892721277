#pragma once

#include "compiler/compilation.h"

namespace gridkiln::spirv {

/// OpenCL gives the host no way to a module's variables. If the artifact lists any, this adds two kernels that do:
/// `__gridkiln_globals(out)` stores their addresses, and `__gridkiln_copy(to, from)` copies one byte for each thread.
void addHostAccess(compiler::Compilation &compilation);

} // namespace gridkiln::spirv
