#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::cpu {

bool isSpecialRegister(const llvm::Function &function);

/// Computes each special register from the `Thread`, which every function must have by now.
void lowerSpecialRegisters(llvm::Module &module);

/// Whether that made this instruction to compute the thread's place in its block, x fastest.
bool isThreadRank(const llvm::Instruction &instruction);

} // namespace gridkiln::cpu
