#include "compiler/passes/fold_reflect.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

unsigned answer(StringRef key, const Options &options, unsigned architecture) {
  return StringSwitch<unsigned>(key)
      .Case("__CUDA_ARCH", architecture)
      .Case("__CUDA_FTZ", options.flushDenormals)
      .Case("__CUDA_PREC_SQRT", !options.approximateSqrt)
      .Case("__CUDA_PREC_DIV", !options.fastMath)
      .Case("__CUDA_FMAD", options.fuseMultiplyAdd)
      .Default(0);
}

std::optional<StringRef> keyOf(const CallInst &query) {
  if (query.arg_size() != 1 || !query.getType()->isIntegerTy() || !query.getArgOperand(0)->getType()->isPointerTy())
    return std::nullopt;
  StringRef key;
  return getConstantStringInfo(query.getArgOperand(0), key) ? std::optional(key) : std::nullopt;
}

} // namespace

void foldReflect(Compilation &compilation, unsigned architecture) {
  SetVector<Function *> changed;
  for (const char *name : {"__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect"}) {
    Function *const reflect = compilation.module->getFunction(name);
    if (!reflect) continue;
    SmallVector<WeakVH> queries(reflect->user_begin(), reflect->user_end());
    for (const WeakVH &handle : queries) {
      auto *const query = dyn_cast_or_null<CallInst>(handle);
      // A key that is not yet a constant may be one after inlining; validation reports the rest.
      const std::optional<StringRef> key = query && query->getCalledOperand() == reflect ? keyOf(*query) : std::nullopt;
      if (!key) continue;
      changed.insert(query->getFunction());
      const WeakVH survivor(query);
      replaceAndRecursivelySimplify(query,
                                    ConstantInt::get(query->getType(), answer(*key, compilation.options, architecture),
                                                     /*IsSigned=*/false, /*ImplicitTrunc=*/true));
      if (survivor) query->eraseFromParent();
    }
    if (reflect->use_empty()) reflect->eraseFromParent();
  }
  for (Function *function : changed) removeUnreachableBlocks(*function);
}

} // namespace gridkiln::compiler
