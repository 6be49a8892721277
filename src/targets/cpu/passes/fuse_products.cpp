#include "targets/cpu/passes/fuse_products.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridkiln::cpu {
namespace {

bool isFusible(const Instruction &instruction) {
  Type *type = instruction.getType()->getScalarType();
  return isa<BinaryOperator>(instruction) && (type->isFloatTy() || type->isDoubleTy()) &&
         instruction.hasAllowContract();
}

void fuse(Instruction &sum) {
  for (const unsigned side : {0, 1}) {
    auto *term = dyn_cast<Instruction>(sum.getOperand(side));
    if (!term || !term->hasOneUse()) continue;
    auto *product = term->getOpcode() == Instruction::FNeg ? dyn_cast<Instruction>(term->getOperand(0)) : term;
    Value *a = nullptr, *b = nullptr, *rest = sum.getOperand(1 - side);
    if (!product || !match(product, m_OneUse(m_FMul(m_Value(a), m_Value(b)))) || !isFusible(*product) ||
        product->getParent() != sum.getParent())
      continue;
    IRBuilder<> builder(&sum);
    const bool subtracts = sum.getOpcode() == Instruction::FSub;
    if ((product != term) != (subtracts && side == 1)) b = builder.CreateFNeg(b);
    if (subtracts && side == 0) rest = builder.CreateFNeg(rest);
    sum.replaceAllUsesWith(builder.CreateFMA(a, b, rest));
    sum.eraseFromParent();
    if (term != product) term->eraseFromParent();
    product->eraseFromParent();
    return;
  }
}

} // namespace

void fuseProducts(Module &module) {
  for (Function &function : module) {
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (isFusible(instruction) && is_contained({Instruction::FAdd, Instruction::FSub}, instruction.getOpcode()))
        fuse(instruction);
    for (Instruction &instruction : make_filter_range(instructions(function), isFusible))
      instruction.setHasAllowContract(false);
  }
}

} // namespace gridkiln::cpu
