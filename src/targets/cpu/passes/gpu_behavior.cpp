#include "targets/cpu/passes/gpu_behavior.h"

#include "compiler/passes/saturate.h"
#include "targets/cpu/ptx/machine.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

bool isArithmetic(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return is_contained({Intrinsic::fma, Intrinsic::fmuladd, Intrinsic::sqrt, Intrinsic::minnum, Intrinsic::maxnum,
                         Intrinsic::minimum, Intrinsic::maximum, Intrinsic::floor, Intrinsic::ceil,
                         Intrinsic::canonicalize},
                        call->getIntrinsicID());
  return isa<BinaryOperator, FCmpInst, FPExtInst, FPTruncInst>(instruction);
}

/// The processor's own switch would flush `double` too.
void flushAround(Instruction &instruction) {
  const auto isSingle = [](const Value *value) { return value->getType()->getScalarType()->isFloatTy(); };
  IRBuilder<> builder(&instruction);
  for (Use &operand : instruction.operands())
    if (isSingle(operand)) operand = ptx::flushDenormal(builder, operand);
  if (!isSingle(&instruction)) return;
  instruction.replaceAllUsesWith(ptx::flushDenormal(builder, builder.Insert(instruction.clone())));
  instruction.eraseFromParent();
}

template <typename Access> void alignNaturally(Access &access, Type *type) {
  access.setAlignment(std::max(access.getAlign(), Align(PowerOf2Ceil(access.getDataLayout().getTypeStoreSize(type)))));
}

void lowerAtomic(Instruction &instruction) {
  if (getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread)
    setAtomicSyncScopeID(&instruction, SyncScope::System);
  IRBuilder<> builder(&instruction);
  const auto asInteger = [&](Type *type) {
    return builder.getIntNTy(instruction.getDataLayout().getTypeSizeInBits(type));
  };
  const auto withoutPointers = [&](Type *type) {
    return type->isPtrOrPtrVectorTy() ? instruction.getDataLayout().getIntPtrType(type) : type;
  };
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    alignNaturally(*update, update->getType());
  } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    alignNaturally(*exchange, exchange->getNewValOperand()->getType());
  } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    Value *value = store->getValueOperand();
    alignNaturally(*store, value->getType());
    if (!value->getType()->isIntOrPtrTy())
      store->setOperand(0,
                        builder.CreateBitCast(builder.CreateBitOrPointerCast(value, withoutPointers(value->getType())),
                                              asInteger(value->getType())));
  } else if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    alignNaturally(*load, load->getType());
    if (load->getType()->isIntOrPtrTy()) return;
    LoadInst *bits = builder.CreateAlignedLoad(asInteger(load->getType()), load->getPointerOperand(), load->getAlign(),
                                               load->isVolatile());
    bits->setAtomic(load->getOrdering());
    load->replaceAllUsesWith(
        builder.CreateBitOrPointerCast(builder.CreateBitCast(bits, withoutPointers(load->getType())), load->getType()));
    load->eraseFromParent();
  }
}

} // namespace

void matchGpuNumerics(Module &module) {
  for (Function &function : module) {
    const bool flushes = function.getDenormalMode(APFloat::IEEEsingle()).outputsAreZero();
    function.removeFnAttr("denormal-fp-math-f32");
    function.removeFnAttr("denormal-fp-math");
    compiler::saturateShiftsAndConversions(function);
    if (!flushes) continue;
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (isArithmetic(instruction)) flushAround(instruction);
  }
}

void lowerAtomics(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (instruction.isAtomic()) lowerAtomic(instruction);
}

} // namespace gridkiln::cpu
