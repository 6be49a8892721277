// What would raise a signal on the host, or run on into other code, becomes a call that reports the fault.
#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::cpu {

/// Traps and divisions. Best done before optimizing, which takes a zero divisor to be impossible and merges traps.
/// The lowest integer divided by -1 wraps, as on a GPU. Running it again checks only what is new.
void checkTrapsAndDivisions(llvm::Module &module);

void checkUnreachables(llvm::Module &module);

/// Every function must have its `Thread` by now.
void checkStackDepth(llvm::Module &module);

/// Moves the fixed stack slots to the top of the entry block, so that it can be split. Returns what follows them.
llvm::Instruction *hoistStaticSlots(llvm::Function &function);

} // namespace gridkiln::cpu
