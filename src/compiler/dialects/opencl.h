#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Raises OpenCL C's built-in functions, and SPIR-V's spellings of them. Returns whether there were any.
bool raiseOpenCl(Compilation &compilation);

} // namespace gridkiln::compiler
