#pragma once

#include "targets/cpu/vector/lanes.h"
#include "targets/cpu/vector/meetings.h"

namespace gridkiln::cpu {

/// Writes a shuffle, vote, match or reduction of a gang that is a warp, and returns the `warp` service's result.
/// `heldUp` is null, or the bits of the lanes that will never come since they wait at a barrier.
llvm::Value *emitWarpOperation(Lanes &lanes, const Meeting &meeting, llvm::Value *heldUp);

/// The bits of the active lanes whose value is not zero.
llvm::Value *emitBallot(Lanes &lanes, const Meeting &meeting);

} // namespace gridkiln::cpu
