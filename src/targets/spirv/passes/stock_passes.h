#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

// LLVM's own passes, for use outside the optimizer's pipeline.

void eliminateTailCalls(llvm::Function &function);

/// Stack slots become values where they can, and branches that only pass a value on are folded.
void promoteSlots(llvm::Function &function);

/// Switches become branches, and masked accesses and fills with a pattern plain ones. Unreachable blocks go.
void simplifyControlFlow(llvm::Module &module);

void removeUnusedSymbols(llvm::Module &module);

/// Clears up after legalization without making any new kind of instruction, and leaves each loop with one entry.
/// A pointer in the `generic` space becomes a specific one where that is known.
void tidy(llvm::Module &module, unsigned generic);

} // namespace gridkiln::spirv
