// A GPU runs all warps at once, and kernels order their accesses for that. This finds the loops for which it matters
// that a gang runs alone.
#pragma once

#include "targets/cpu/vector/schedule.h"

#include <llvm/IR/Dominators.h>

namespace gridkiln::cpu {

struct Locality {
  /// The headers of loops that jump far through memory, where the next gang's data is nearer than the next turn's.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> strideLoops = {};
  /// Every inner loop does little but read a run of memory, of a length and at a place that are each lane's own.
  bool walksRows = false;
};

Locality findLocality(const ThreadFunction &thread, const Schedule &schedule, llvm::LoopInfo &loops,
                      llvm::DominatorTree &dominators);

} // namespace gridkiln::cpu
