#include "compiler/passes/expand_memory_operations.h"

#include "compiler/address_spaces.h"
#include "compiler/passes/rewrite.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// Code generation spells out anything shorter.
constexpr uint64_t shortestLoopBytes = 128;
constexpr Align widestWord = Align::Constant<16>();

class Expansion {
public:
  Expansion(IRBuilderBase &builder, MemIntrinsic &operation)
      : builder(builder), operation(operation), transfer(dyn_cast<MemTransferInst>(&operation)),
        word(std::min({widestWord, operation.getDestAlign().valueOrOne(),
                       transfer ? transfer->getSourceAlign().valueOrOne() : widestWord})),
        length(builder.CreateZExtOrTrunc(operation.getLength(), builder.getInt64Ty())),
        wordBytes(word == 1 ? length : builder.CreateAnd(length, -word.value())) {}

  void build() {
    if (!isa<MemMoveInst>(operation) || transfer->getSourceAddressSpace() == space::constant) return buildForward();
    const auto generic = [&](Value *pointer) { return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy()); };
    Value *from = generic(transfer->getRawSource());
    Value *movesUp = builder.CreateICmpULT(from, generic(operation.getRawDest()));
    Instruction *backward = nullptr;
    Instruction *forward = nullptr;
    SplitBlockAndInsertIfThenElse(movesUp, operation.getIterator(), &backward, &forward);
    builder.SetInsertPoint(forward);
    buildForward();
    builder.SetInsertPoint(backward);
    buildLoop(wordBytes, length, Align(1), /*backward=*/true);
    buildLoop(builder.getInt64(0), wordBytes, word, /*backward=*/true);
  }

private:
  void buildForward() {
    buildLoop(builder.getInt64(0), wordBytes, word, /*backward=*/false);
    buildLoop(wordBytes, length, Align(1), /*backward=*/false);
  }

  /// Over the offsets from `begin` up to `end`, before the builder's instruction.
  void buildLoop(Value *begin, Value *end, Align step, bool backward) {
    if (begin == end) return;
    const BasicBlock::iterator next = builder.GetInsertPoint();
    Value *isEmpty = builder.CreateICmpEQ(begin, end);
    BasicBlock *before = builder.GetInsertBlock();
    BasicBlock *after = before->splitBasicBlock(next);
    BasicBlock *loop = BasicBlock::Create(builder.getContext(), "", before->getParent(), after);
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    if (isa<ConstantInt>(isEmpty))
      builder.CreateBr(loop);
    else
      builder.CreateCondBr(isEmpty, after, loop);

    builder.SetInsertPoint(loop);
    PHINode *offset = builder.CreatePHI(builder.getInt64Ty(), 2);
    Value *stepped = builder.CreateAdd(offset, builder.getInt64(backward ? -step.value() : step.value()));
    offset->addIncoming(backward ? end : begin, before);
    offset->addIncoming(stepped, loop);
    buildAccess(backward ? stepped : offset, step);
    builder.CreateCondBr(builder.CreateICmpEQ(stepped, backward ? begin : end), after, loop);
    builder.SetInsertPoint(after, next);
  }

  void buildAccess(Value *offset, Align size) {
    const unsigned bits = 8 * size.value();
    Type *lane = builder.getIntNTy(std::min(bits, 64U));
    Value *value = nullptr;
    if (transfer) {
      value = builder.CreateAlignedLoad(bits > 64 ? FixedVectorType::get(lane, 2) : lane,
                                        builder.CreatePtrAdd(transfer->getRawSource(), offset), size,
                                        operation.isVolatile());
    } else {
      const APInt ones = APInt::getSplat(lane->getIntegerBitWidth(), APInt(8, 1));
      value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(operation).getValue(), lane), builder.getInt(ones));
      if (bits > 64) value = builder.CreateVectorSplat(2, value);
    }
    builder.CreateAlignedStore(value, builder.CreatePtrAdd(operation.getRawDest(), offset), size,
                               operation.isVolatile());
  }

  IRBuilderBase &builder;
  MemIntrinsic &operation;
  MemTransferInst *const transfer; ///< Null for a fill.
  const Align word;
  Value *const length;
  Value *const wordBytes; ///< The length, rounded down to whole words.
};

} // namespace

Value *expandMemoryOperation(IRBuilderBase &builder, Instruction &instruction) {
  auto *operation = dyn_cast<MemIntrinsic>(&instruction);
  if (!operation) return nullptr;
  if (const auto *length = dyn_cast<ConstantInt>(operation->getLength());
      length && length->getValue().ult(shortestLoopBytes))
    return nullptr;
  Expansion(builder, *operation).build();
  return noResult(builder);
}

} // namespace gridkiln::compiler
