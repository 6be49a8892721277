// The order in which a gang runs the blocks, and what that makes of each value.
//
// Blocks have one order, in which each comes after those that lead to it, and a loop's are together. Each lane waits at
// some block, and the gang always runs the first block that has any lanes. So lanes that part at a branch join again as
// soon as they can. What is worked out here is where lanes *may* be waiting while a block runs. Where none can be, a
// branch on a uniform value stays a plain branch, and a phi of uniform values stays uniform.
#pragma once

#include "targets/cpu/vector/shapes.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/Analysis/LoopInfo.h>

namespace gridkiln::cpu {

enum class Fate {
  GoesOn,
  Ends,   ///< Nothing is left to do but return, so its lanes are simply dropped.
  Faults, ///< It ends the launch, so the gang goes there at once with any lanes that do.
};

llvm::DenseMap<const llvm::BasicBlock *, Fate> findFates(const llvm::Function &function);

class Schedule {
public:
  struct Step {
    /// Whether every lane that the gang started with is there.
    bool isWhole() const { return fate == Fate::GoesOn && waiting.none() && !someHaveEnded; }

    llvm::BasicBlock *block;
    Fate fate;
    bool isInLoop;
    llvm::BitVector waiting; ///< The later steps at which other lanes may be.
    bool mayBeEmpty = false; ///< The gang may come here with no lane for it.
    bool isJoin = false;     ///< Lanes may come while others are waiting here.
    bool someHaveEnded = false;
  };

  /// The function's loops must be simplified, and in closed form.
  Schedule(const ThreadFunction &thread, const llvm::LoopInfo &loops);

  unsigned indexOf(const llvm::BasicBlock *block) const { return indices.at(block); }
  const Step &operator[](const llvm::BasicBlock *block) const { return steps[indexOf(block)]; }

  /// Whether the lanes may take both ways at once.
  bool splits(const llvm::BranchInst &branch) const;

  /// Where lanes may be once those of `from` have gone to `targets`.
  llvm::BitVector waitingAfter(const Step &from, llvm::ArrayRef<llvm::BasicBlock *> targets) const;

  std::vector<Step> steps;
  Shapes shapes;

private:
  void visit(Step &step);
  void leave(const Step &from, llvm::ArrayRef<llvm::BasicBlock *> targets, bool allGo);
  void set(bool &flag) { changed |= !std::exchange(flag, true); }

  llvm::DenseMap<const llvm::BasicBlock *, unsigned> indices;
  bool changed = true;
};

} // namespace gridkiln::cpu
