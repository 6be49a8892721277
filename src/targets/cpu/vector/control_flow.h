#pragma once

#include "targets/cpu/vector/barriers.h"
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
  llvm::Value *paused = nullptr;    ///< A slot for whether any gang has paused in this round.
  llvm::Value *jumpsLeft = nullptr; ///< A slot for how often a stride loop may still go round before the gang pauses.
  /// The headers of the loops that jump through memory, and all their blocks.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> strideLoops = {}, jumpingBlocks = {};
  bool pauses = false; ///< In those loops, so that the block's other gangs catch up.
  llvm::SmallPtrSet<const llvm::Instruction *, 4> mayDeadlock = {}; ///< As `checkMeetings` gives them.
};

/// Writes all that one gang does, from the builder's place and with the mask that `lanes` has. Barriers and pauses do
/// not end a turn yet: it lists them in `turns`.
void emitGang(Lanes &lanes, const Schedule &schedule, const GangSite &site, Turns &turns);

} // namespace gridkiln::cpu
