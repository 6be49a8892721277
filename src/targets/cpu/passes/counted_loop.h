#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::cpu {

/// Builds `do { ... } while (++index < end)`; no launch has an empty dimension.
class CountedLoop {
public:
  CountedLoop(llvm::IRBuilderBase &builder, llvm::Value *first, llvm::Value *end) : builder(builder), end(end) {
    index = first;
    if (first == builder.getInt32(0) && end == builder.getInt32(1)) return;
    llvm::BasicBlock *before = builder.GetInsertBlock();
    builder.SetInsertPoint(builder.CreateBr(newBlock())->getSuccessor(0));
    index = counter = builder.CreatePHI(first->getType(), 2);
    counter->addIncoming(first, before);
  }

  void close() {
    if (!counter) return;
    llvm::Value *next = builder.CreateAdd(index, llvm::ConstantInt::get(index->getType(), 1));
    counter->addIncoming(next, builder.GetInsertBlock());
    llvm::BasicBlock *after = newBlock();
    builder.CreateCondBr(builder.CreateICmpULT(next, end), counter->getParent(), after);
    builder.SetInsertPoint(after);
  }

  llvm::Value *index;

private:
  llvm::BasicBlock *newBlock() {
    return llvm::BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
  }

  llvm::IRBuilderBase &builder;
  llvm::Value *end;
  llvm::PHINode *counter = nullptr; ///< None if the body is known to run once.
};

} // namespace gridkiln::cpu
