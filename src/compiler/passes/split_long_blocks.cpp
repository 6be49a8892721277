#include "compiler/passes/split_long_blocks.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

// In instructions.
constexpr std::size_t longestKept = 4096;
constexpr std::size_t pieceLength = 1024;

} // namespace

bool splitLongBlocks(Module &module) {
  SmallVector<Instruction *> cuts;
  for (Function &function : module)
    for (BasicBlock &block : function) {
      if (!hasNItemsOrMore(block, longestKept)) continue;
      std::size_t length = 0;
      for (Instruction &instruction : block) {
        // Static stack slots must stay in the entry block.
        if (isa<PHINode, AllocaInst>(instruction)) {
          while (!cuts.empty() && cuts.back()->getParent() == &block) cuts.pop_back();
          length = 0;
        } else if (++length % pieceLength == 0) {
          cuts.push_back(&instruction);
        }
      }
    }
  // From the end, so that each instruction moves once.
  for (Instruction *cut : reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
  return !cuts.empty();
}

} // namespace gridkiln::compiler
