#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::cpu {

/// Builds `do { ... } while (++index < end)`; no launch has an empty dimension.
class CountedLoop {
public:
  CountedLoop(llvm::IRBuilderBase &builder, llvm::Value *first, llvm::Value *end) : builder(builder), end(end) {
    llvm::BasicBlock *before = builder.GetInsertBlock();
    builder.SetInsertPoint(builder.CreateBr(newBlock())->getSuccessor(0));
    index = builder.CreatePHI(first->getType(), 2);
    index->addIncoming(first, before);
  }

  void close() {
    llvm::Value *next = builder.CreateAdd(index, llvm::ConstantInt::get(index->getType(), 1));
    index->addIncoming(next, builder.GetInsertBlock());
    llvm::BasicBlock *after = newBlock();
    builder.CreateCondBr(builder.CreateICmpULT(next, end), index->getParent(), after);
    builder.SetInsertPoint(after);
  }

  llvm::PHINode *index;

private:
  llvm::BasicBlock *newBlock() {
    return llvm::BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
  }

  llvm::IRBuilderBase &builder;
  llvm::Value *end;
};

} // namespace gridkiln::cpu
