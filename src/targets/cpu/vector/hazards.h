// What would go wrong if the threads of a gang moved in step. Each check throws `NotVectorizable`.
#pragma once

#include "targets/cpu/vector/schedule.h"

#include <llvm/IR/Dominators.h>

namespace gridkiln::cpu {

/// Every instruction, type and service must have a vector form, or be able to run for one lane after another.
void checkInstructions(const llvm::Function &function);

/// No loop may wait for another thread, which might be a lane that is held up behind it.
void checkLoops(const llvm::Function &function, const llvm::LoopInfo &loops, const llvm::DominatorTree &dominators);

/// All the lanes that a barrier or warp operation waits for must come to it together. Returns the warp operations for
/// which other lanes may be on their way to a barrier: to name one of those is a deadlock.
llvm::SmallPtrSet<const llvm::Instruction *, 4> checkMeetings(const Schedule &schedule, const llvm::LoopInfo &loops);

} // namespace gridkiln::cpu
