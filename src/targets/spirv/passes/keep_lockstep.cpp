#include "targets/spirv/passes/keep_lockstep.h"

#include "compiler/dialects/warp_size.h"
#include "compiler/kernels.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/lockstep.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/rewrite.h"
#include "targets/spirv/passes/lower_meetings.h"
#include "targets/spirv/passes/stock_passes.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::spirv {
namespace {

/// Whether an access of the other kind, a load for a store, may be the last before this one since the warp met.
bool followsOtherKind(Instruction &access) {
  SmallPtrSet<const BasicBlock *, 8> seen;
  for (SmallVector<std::pair<BasicBlock *, Instruction *>> pending = {{access.getParent(), access.getPrevNode()}};
       !pending.empty();) {
    auto [block, earlier] = pending.pop_back_val();
    for (; earlier; earlier = earlier->getPrevNode()) {
      if (const StringRef name = undefinedCalleeName(*earlier); name == stepName || name == "gridkiln_sync_block")
        break;
      if (mayRelyOnLockstep(*earlier)) {
        if (earlier->getOpcode() != access.getOpcode()) return true;
        break;
      }
      if (const auto *call = dyn_cast<CallInst>(earlier); call && call->getCalledFunction())
        if (const Function &callee = *call->getCalledFunction();
            !callee.isDeclaration() && !callee.hasFnAttribute(libraryAttribute))
          return true;
    }
    if (earlier) continue;
    if (block->isEntryBlock() && !isKernel(*block->getParent())) return true;
    for (BasicBlock *before : predecessors(block))
      if (seen.insert(before).second) pending.emplace_back(before, &before->back());
  }
  return false;
}

} // namespace

void keepLockstep(Compilation &compilation) {
  Module &module = *compilation.module;
  SmallVector<Instruction *> accesses;
  for (Function &function : module) {
    if (function.hasFnAttribute(libraryAttribute) || none_of(instructions(function), mayRelyOnLockstep)) continue;
    // A pointer that comes from a stack slot could lead anywhere.
    if (compilation.options.optimizationLevel == 0) promoteSlots(function);
    append_range(accesses, make_pointer_range(make_filter_range(instructions(function), mayRelyOnLockstep)));
  }
  if (all_of(accesses, IsaPred<LoadInst>) || all_of(accesses, IsaPred<StoreInst>)) return;
  // AMD's code may count on the wider waves without saying so.
  if (compilation.dialect == Dialect::Amdgpu && assumedWarpSize(module) == 0 && !hasWarpOperations(module))
    setAssumedWarpSize(module, 64);
  for (Instruction *access : accesses) {
    IRBuilder<> builder(access);
    if (followsOtherKind(*access)) callLibrary(builder, stepName, builder.getInt64Ty(), {});
  }
}

} // namespace gridkiln::spirv
