#include "compiler/passes/initialize_shared.h"

#include "compiler/address_spaces.h"
#include "compiler/passes/kernels_using.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

struct Fill {
  GlobalVariable *variable;
  GlobalVariable *image; ///< In global memory; null for zeros.
};

/// Ends the builder's block with a loop over the variable's words, and leaves the builder in a new block after it.
void buildFill(IRBuilderBase &builder, const Fill &fill, Value *thread, Value *threads) {
  const DataLayout &layout = fill.variable->getDataLayout();
  const uint64_t size = layout.getTypeAllocSize(fill.variable->getValueType());
  const Align alignment = commonAlignment(std::min(layout.getPreferredAlign(fill.variable), Align(8)), size);
  Type *word = builder.getIntNTy(8 * alignment.value());
  BasicBlock *before = builder.GetInsertBlock();
  const auto newBlock = [&] {
    return BasicBlock::Create(builder.getContext(), "", before->getParent(), before->getNextNode());
  };
  BasicBlock *after = newBlock();
  BasicBlock *body = newBlock();
  BasicBlock *test = newBlock();
  builder.CreateBr(test);

  builder.SetInsertPoint(test);
  PHINode *index = builder.CreatePHI(thread->getType(), 2);
  builder.CreateCondBr(builder.CreateICmpULT(index, builder.getInt32(size / alignment.value())), body, after);
  builder.SetInsertPoint(body);
  Value *value = Constant::getNullValue(word);
  if (fill.image) value = builder.CreateAlignedLoad(word, builder.CreateGEP(word, fill.image, index), alignment);
  builder.CreateAlignedStore(value, builder.CreateGEP(word, fill.variable, index), alignment);
  index->addIncoming(thread, before);
  index->addIncoming(builder.CreateAdd(index, threads), body);
  builder.CreateBr(test);
  builder.SetInsertPoint(after);
}

void buildPrologue(Function &kernel, ArrayRef<Fill> fills) {
  BasicBlock &entry = kernel.getEntryBlock();
  // Slots must stay in the entry block to remain static.
  for (Instruction &instruction : make_early_inc_range(drop_begin(entry)))
    if (auto *slot = dyn_cast<AllocaInst>(&instruction); slot && slot->isStaticAlloca())
      slot->moveBefore(entry.begin());
  BasicBlock *rest = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  entry.getTerminator()->eraseFromParent();

  IRBuilder<> builder(&entry);
  if (DISubprogram *scope = kernel.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(kernel.getContext(), 0, 0, scope));
  Value *thread = builder.getInt32(0);
  Value *threads = builder.getInt32(1);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto read = [&](const char *name) {
      return callLibrary(builder, name, builder.getInt32Ty(), builder.getInt32(axis));
    };
    thread = builder.CreateAdd(thread, builder.CreateMul(read("gridkiln_thread_index"), threads));
    threads = builder.CreateMul(threads, read("gridkiln_block_size"));
  }
  for (const Fill &fill : fills) buildFill(builder, fill, thread, threads);
  callLibrary(builder, "gridkiln_sync_block", builder.getVoidTy(), {})->setConvergent();
  builder.CreateBr(rest);
  kernel.setConvergent();
  kernel.removeFnAttr(Attribute::NoSync);
  kernel.removeFnAttr(Attribute::Memory);
}

} // namespace

void initializeSharedMemory(Module &module) {
  MapVector<Function *, SmallVector<Fill>> fills;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() != space::shared || !variable.hasInitializer()) continue;
    Constant *initializer = variable.getInitializer();
    if (isa<UndefValue>(initializer) || variable.getValueType()->isEmptyTy()) continue;
    GlobalVariable *image = nullptr;
    if (!initializer->isNullValue()) {
      image = new GlobalVariable(module, initializer->getType(), true, GlobalValue::InternalLinkage, initializer,
                                 variable.getName() + "_initial", nullptr, GlobalValue::NotThreadLocal, space::global);
      image->setAlignment(Align(8));
    }
    variable.setInitializer(UndefValue::get(initializer->getType()));
    variable.setConstant(false);
    if (variable.hasCommonLinkage()) variable.setLinkage(GlobalValue::InternalLinkage);
    for (Function *kernel : kernelsUsing(variable)) fills[kernel].push_back({&variable, image});
  }
  for (auto &[kernel, ownFills] : fills) buildPrologue(*kernel, ownFills);
}

} // namespace gridkiln::compiler
