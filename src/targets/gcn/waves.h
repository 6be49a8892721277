#pragma once

#include "targets/gcn/machine.h"

#include <llvm/IR/Module.h>

namespace gridkiln::gcn {

/// Before the primitives are linked: gives the processor the widths that the module's code counts on. On one whose
/// waves are wider, the portable functions work on half a wave, and AMDGPU's own lane intrinsics are refused.
void chooseWaveSize(llvm::Module &module, Processor &processor);

} // namespace gridkiln::gcn
