#pragma once

#include <llvm/IR/Module.h>

namespace llvm {
class TargetMachine;
}

namespace gridkiln::gcn {

/// Has each function ask for the address of the hidden arguments once, at its start. Behind a phi, nothing could tell
/// which of them are read. The sizes of the grid and the block are read there too. Returns whether it changed the
/// module.
bool mergeHiddenArgumentReads(llvm::Module &module);

/// Tells the back end which of the registers and hidden arguments that a launch can set up each function does without.
void markUnusedInputs(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace gridkiln::gcn
