#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::gcn {

// The back end takes nothing in the generic space but pointers. Each of these leaves casts for the old uses, and
// returns whether it changed the module.

/// Moves stack slots to the private space.
bool placeStackSlots(llvm::Module &module);

/// Moves variables to the global space, and gives dynamic shared memory the size 0, by which the back end knows it.
bool placeVariables(llvm::Module &module);

/// Passes each `byval` parameter of a kernel `byref` in constant memory, at the same offset. A kernel that writes to
/// one gets a copy.
bool placeKernelParameters(llvm::Module &module);

/// Marks a kernel's pointer parameters as global, which is all that the host can point to.
bool placePointerParameters(llvm::Module &module);

/// In other functions `byval` needs a private pointer. Has the caller make the copy, and pass its generic address.
void copyByValueArguments(llvm::Module &module);

/// A rule: the stack pointer is saved and restored as a private one.
llvm::Value *placeStackPointer(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::gcn
