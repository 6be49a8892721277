// A barrier ends a gang's turn. The block's loop gives each gang a turn, again and again until none is waiting, and a
// gang goes on after the barrier that it stopped at. What it needs there stays in its frame meanwhile.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueHandle.h>

namespace gridkiln::cpu {

struct Turns {
  /// Begins a turn. Its condition is what was last stored at `place`; it has a case for the start of the kernel, and
  /// by default ends the turn.
  llvm::SwitchInst *dispatch = nullptr;
  llvm::WeakTrackingVH place, frame;
  /// Empty blocks, each with one predecessor, that the gang passes through where its turn is to end. At a barrier the
  /// place is an even number, and at a pause, where it only lets the other gangs catch up, an odd one.
  llvm::SmallVector<llvm::BasicBlock *> barriers, pauses;
};

/// Makes each barrier and pause end the turn. Puts what lives across one in the frame after `usedBytes`, and returns
/// its new size.
std::uint64_t splitAtBarriers(const Turns &turns, std::uint64_t usedBytes);

} // namespace gridkiln::cpu
