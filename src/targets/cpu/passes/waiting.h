#pragma once

#include <llvm/IR/Module.h>

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace gridkiln::cpu {

/// Whether this can show a thread what another has written since it last looked.
bool observesOthers(const llvm::Instruction &instruction);

/// Whether other threads may run before the service returns.
bool serviceWaits(llvm::StringRef service);

/// Each block after those that lead to it, back edges aside, and all of a loop before what comes after it.
std::vector<llvm::BasicBlock *> inFlowOrder(llvm::Function &function, const llvm::LoopInfo &loops);

/// Marks where a thread must let others run: where it may be polling for their writes, and where it may be counting on
/// its warp to move in step. Numbers the places at which lanes converge.
void insertYields(llvm::Module &module);

/// What a kernel and all that it may call do.
struct KernelTraits {
  bool waits = false; ///< Its threads need to be fibers.
  bool loops = false;
};

KernelTraits traitsOf(const llvm::Function &kernel);

} // namespace gridkiln::cpu
