#pragma once

#include <llvm/IR/Instruction.h>

namespace gridkiln::compiler {

/// Older kernels end a reduction through a volatile pointer to shared memory, with no barrier between the steps.
bool mayRelyOnLockstep(const llvm::Instruction &instruction);

} // namespace gridkiln::compiler
