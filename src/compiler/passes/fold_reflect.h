#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Answers each `__nvvm_reflect` query from the job's options and `architecture` (900 for sm_90), and removes the code
/// that the answers rule out, which need not be valid for this target.
void foldReflect(Compilation &compilation, unsigned architecture);

} // namespace gridkiln::compiler
