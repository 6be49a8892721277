#include "compiler/passes/widen_copies.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr std::uint64_t pieceBytes = 16;
constexpr std::uint64_t maxBytes = 128;

bool isWide(const MemIntrinsic &call) {
  const std::optional<APInt> length = call.getLengthInBytes();
  if (call.isVolatile() || !length || length->ugt(maxBytes) || length->urem(pieceBytes) != 0 ||
      call.getDestAlign().valueOrOne() < pieceBytes)
    return false;
  const auto *copy = dyn_cast<MemTransferInst>(&call);
  return copy ? copy->getSourceAlign().valueOrOne() >= pieceBytes : isa<ConstantInt>(cast<MemSetInst>(call).getValue());
}

void widen(MemIntrinsic &call) {
  IRBuilder<> builder(&call);
  auto *const piece = FixedVectorType::get(builder.getInt32Ty(), pieceBytes / 4);
  const auto address = [&](Value *base, std::size_t index) {
    return builder.CreateConstInBoundsGEP1_64(piece, base, index);
  };
  // All loads come first, since a memmove's ranges may overlap.
  SmallVector<Value *> pieces(call.getLengthInBytes()->getZExtValue() / pieceBytes);
  for (auto [index, value] : enumerate(pieces)) {
    if (const auto *copy = dyn_cast<MemTransferInst>(&call))
      value = builder.CreateAlignedLoad(piece, address(copy->getRawSource(), index), Align(pieceBytes));
    else
      value = ConstantInt::get(piece,
                               APInt::getSplat(32, cast<ConstantInt>(cast<MemSetInst>(call).getValue())->getValue()));
  }
  for (const auto [index, value] : enumerate(pieces))
    builder.CreateAlignedStore(value, address(call.getRawDest(), index), Align(pieceBytes));
  call.eraseFromParent();
}

} // namespace

PreservedAnalyses WidenCopiesPass::run(Function &function, FunctionAnalysisManager &) {
  PreservedAnalyses preserved = PreservedAnalyses::all();
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<MemIntrinsic>(&instruction); call && isWide(*call)) {
      widen(*call);
      preserved = PreservedAnalyses::allInSet<CFGAnalyses>();
    }
  return preserved;
}

} // namespace gridkiln::compiler
