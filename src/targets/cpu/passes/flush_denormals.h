// Flushing each operand and result of single precision takes several instructions. The processor has a switch that does
// it for nothing, but that flushes every other type too.
#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::cpu {

/// Whether every function flushes, and none computes with a type that must not. Ask before math functions are inlined:
/// their own doubles are never denormal.
bool suitsFlushingProcessor(const llvm::Module &module);

/// Asks the runtime to set the switch, and leaves no function that flushes by itself.
void flushInProcessor(llvm::Module &module);

} // namespace gridkiln::cpu
