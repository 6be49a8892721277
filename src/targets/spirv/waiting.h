#pragma once

#include "compiler/compilation.h"

namespace gridkiln::spirv {

/// OpenCL does not promise that another thread runs while one waits, and on a CPU none does. Reports each loop that
/// only watches memory. One that counts its turns, or retries with what it has read, can end by itself and passes.
void refuseWaitingLoops(compiler::Compilation &compilation);

} // namespace gridkiln::spirv
