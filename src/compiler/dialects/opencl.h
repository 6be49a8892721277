#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Raises OpenCL C's built-in functions, and SPIR-V's spellings of them. Returns whether there were any.
bool raiseOpenCl(Compilation &compilation);

/// Once they are raised: the size that the kernels require of their sub-groups, if they use them; else 0.
unsigned takeSubGroupSize(Compilation &compilation);

} // namespace gridkiln::compiler
