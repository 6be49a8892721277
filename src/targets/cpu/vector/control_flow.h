#pragma once

#include "targets/cpu/vector/lanes.h"
#include "targets/cpu/vector/schedule.h"

namespace gridkiln::cpu {

/// Where a gang's code goes in the function that runs blocks.
struct GangSite {
  /// What is the same for a whole block is computed before this.
  llvm::Instruction *perBlock = nullptr;
  llvm::BasicBlock *end = nullptr;
  /// Slots for the result of a barrier: the one that gangs are coming to, and the one that they are leaving.
  llvm::Value *arrived = nullptr, *released = nullptr;
};

/// Writes all that one gang does, from the builder's place and with the mask that `lanes` has. Barriers do not wait
/// yet: it returns their blocks, as `Turns` wants them.
llvm::SmallVector<llvm::BasicBlock *> emitGang(Lanes &lanes, const Schedule &schedule, const GangSite &site,
                                               const llvm::SmallPtrSetImpl<const llvm::Instruction *> &mayDeadlock);

} // namespace gridkiln::cpu
