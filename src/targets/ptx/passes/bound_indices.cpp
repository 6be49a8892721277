#include "targets/ptx/passes/bound_indices.h"

#include "compiler/kernels.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gridkiln::ptx {

PreservedAnalyses BoundIndicesPass::run(Function &function, FunctionAnalysisManager &) {
  const LaunchBounds bounds = compiler::launchBounds(function);
  if (!compiler::isKernel(function) || (bounds.maxThreads == 0 && bounds.exactBlock[0] == 0))
    return PreservedAnalyses::all();
  constexpr Intrinsic::ID indices[] = {Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                       Intrinsic::nvvm_read_ptx_sreg_tid_z};
  constexpr Intrinsic::ID sizes[] = {Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                                     Intrinsic::nvvm_read_ptx_sreg_ntid_z};
  for (Instruction &instruction : instructions(function)) {
    auto *const read = dyn_cast<IntrinsicInst>(&instruction);
    if (!read) continue;
    for (const auto [index, size, exact] : zip(indices, sizes, bounds.exactBlock)) {
      const std::uint32_t most = exact ? exact : std::min(bounds.maxThreads, 1024U);
      if (read->getIntrinsicID() == index) read->addRangeRetAttr({APInt(32, 0), APInt(32, most)});
      if (read->getIntrinsicID() == size) read->addRangeRetAttr({APInt(32, exact ? exact : 1), APInt(32, most + 1)});
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace gridkiln::ptx
