#include "targets/ptx/passes/lower_ptx_math.h"

#include "compiler/passes/lower_math.h"
#include "compiler/passes/rewrite.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::ptx {
namespace {

/// PTX has no rounding mode to set: each instruction names its own.
Value *lowerDirectedRounding(IRBuilderBase &builder, IntrinsicInst &call) {
  SmallVector<Value *> arguments;
  StringRef mode;
  for (Value *argument : call.args())
    if (auto *metadata = dyn_cast<MetadataAsValue>(argument); !metadata)
      arguments.push_back(argument);
    else if (auto *text = dyn_cast<MDString>(metadata->getMetadata()); text && mode.empty())
      mode = text->getString();
  StringRef operation = Intrinsic::getBaseName(call.getIntrinsicID()).rsplit('.').second;
  const bool narrows = arguments[0]->getType() != call.getType();
  if (narrows && mode == "round.tonearest") return builder.CreateFPTrunc(arguments[0], call.getType());

  const StringRef suffix = mode == "round.towardzero" ? "rz"
                           : mode == "round.upward"   ? "rp"
                           : mode == "round.downward" ? "rm"
                                                      : "";
  Type *type = arguments[0]->getType();
  if (suffix.empty() ||
      !(narrows ? type->isDoubleTy() && call.getType()->isFloatTy() : type->isFloatTy() || type->isDoubleTy()))
    return nullptr;
  if (operation == "fsub") {
    operation = "add";
    arguments[1] = builder.CreateFNeg(arguments[1]);
  } else if (operation != "fma") {
    operation.consume_front("f");
  }
  const std::string name = narrows
                               ? ("llvm.nvvm.d2f." + suffix).str()
                               : ("llvm.nvvm." + operation + "." + suffix + (type->isFloatTy() ? ".f" : ".d")).str();
  return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(name), arguments);
}

} // namespace

Value *lowerPtxMath(IRBuilderBase &builder, Instruction &instruction, bool fastMath) {
  auto *const call = dyn_cast<IntrinsicInst>(&instruction);
  switch (const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::exp2:
  case Intrinsic::tanh:
    // libdevice's would be the same one instruction.
    if (call->getType()->isFloatTy() && (id == Intrinsic::exp2 || call->hasApproxFunc())) return nullptr;
    break;
  case Intrinsic::fptrunc_round:
  case Intrinsic::experimental_constrained_fptrunc:
  case Intrinsic::experimental_constrained_fadd:
  case Intrinsic::experimental_constrained_fsub:
  case Intrinsic::experimental_constrained_fmul:
  case Intrinsic::experimental_constrained_fdiv:
  case Intrinsic::experimental_constrained_fma:
  case Intrinsic::experimental_constrained_sqrt:
    return call->getType()->isVectorTy() ? scalarize(builder, *call) : lowerDirectedRounding(builder, *call);
  default:
    break;
  }
  return lowerMath(builder, instruction, fastMath);
}

} // namespace gridkiln::ptx
