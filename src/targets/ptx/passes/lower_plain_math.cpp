#include "targets/ptx/passes/lower_plain_math.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gridkiln::ptx {
namespace {

/// The intrinsic with this function's meaning and type, or null.
Function *intrinsicFor(Function &function, const Options &options) {
  StringRef stem = function.getName();
  Type *const type = function.getReturnType();
  const bool single = type->isFloatTy();
  if (!stem.consume_front("__nv_") || !(single ? stem.consume_back("f") : type->isDoubleTy())) return nullptr;
  const Intrinsic::ID reciprocalRoot = !single                  ? Intrinsic::nvvm_rsqrt_approx_d
                                       : options.flushDenormals ? Intrinsic::nvvm_rsqrt_approx_ftz_f
                                                                : Intrinsic::nvvm_rsqrt_approx_f;
  const Intrinsic::ID id = StringSwitch<Intrinsic::ID>(stem)
                               .Case("ceil", Intrinsic::ceil)
                               .Case("copysign", Intrinsic::copysign)
                               .Case("fabs", Intrinsic::fabs)
                               .Case("floor", Intrinsic::floor)
                               .Case("fma", Intrinsic::fma)
                               .Case("fmax", Intrinsic::maxnum)
                               .Case("fmin", Intrinsic::minnum)
                               .Case("rint", Intrinsic::rint)
                               .Case("rsqrt", reciprocalRoot)
                               .Case("sqrt", Intrinsic::sqrt)
                               .Case("trunc", Intrinsic::trunc)
                               .Default(Intrinsic::not_intrinsic);
  if (id == Intrinsic::not_intrinsic) return nullptr;
  const ArrayRef<Type *> overload(&type, Intrinsic::isOverloaded(id));
  if (Intrinsic::getType(function.getContext(), id, overload) != function.getFunctionType()) return nullptr;
  return Intrinsic::getOrInsertDeclaration(function.getParent(), id, overload);
}

} // namespace

void lowerPlainMath(Module &module, const Options &options) {
  for (Function &function : module) {
    Function *const intrinsic = function.isDeclaration() ? intrinsicFor(function, options) : nullptr;
    if (!intrinsic) continue;
    const bool approximate = options.approximateSqrt && intrinsic->getIntrinsicID() == Intrinsic::sqrt &&
                             function.getReturnType()->isFloatTy();
    for (Use &use : make_early_inc_range(function.uses())) {
      auto *const call = dyn_cast<CallInst>(use.getUser());
      if (!call || !call->isCallee(&use) || call->getFunctionType() != function.getFunctionType()) continue;
      call->setCalledFunction(intrinsic);
      call->setAttributes({});
      call->setTailCallKind(CallInst::TCK_None);
      if (approximate) call->setHasApproxFunc(true);
    }
  }
}

} // namespace gridkiln::ptx
