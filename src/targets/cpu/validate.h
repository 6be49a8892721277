#pragma once

#include "compiler/compilation.h"

namespace gridkiln::cpu {

/// Reports what the CPU device cannot run.
void validate(compiler::Compilation &compilation);

} // namespace gridkiln::cpu
