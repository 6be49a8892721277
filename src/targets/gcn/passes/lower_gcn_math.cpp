#include "targets/gcn/passes/lower_gcn_math.h"

#include "compiler/address_spaces.h"
#include "compiler/dialects/math_functions.h"
#include "compiler/passes/expand_float_intrinsics.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/lower_math.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::gcn {
namespace {

constexpr StringLiteral ownPrefix = "gridkiln.math.";

bool isCalledAs(const MathFunction &function, Type *precision, const CallInst &call) {
  return std::ranges::equal(function.signature, call.getFunctionType()->subtypes(), [&](char letter, Type *type) {
    return letter == 'x'   ? type == precision
           : letter == 'i' ? type->isIntegerTy(32)
           : letter == 'p' ? type->isPointerTy()
                           : type->isVoidTy();
  });
}

/// In single precision the back end expands these to within an ulp or so; ocml's would be the same.
bool isAccurateInSingle(Intrinsic::ID id) {
  return is_contained(
      {Intrinsic::exp, Intrinsic::exp2, Intrinsic::exp10, Intrinsic::log, Intrinsic::log2, Intrinsic::log10}, id);
}

Intrinsic::ID intrinsicFor(StringRef stem, bool single) {
  const Intrinsic::ID id = stem == "scalbn" ? Intrinsic::ldexp : Intrinsic::lookupIntrinsicID(("llvm." + stem).str());
  return id == Intrinsic::ldexp || id == Intrinsic::round || (single && isAccurateInSingle(id))
             ? id
             : Intrinsic::not_intrinsic;
}

/// One call of a function of libdevice, with `stem` and `precision` taken from its name.
class Lowering {
public:
  Lowering(IRBuilderBase &builder, CallInst &call, StringRef stem, Type *precision)
      : builder(builder), call(call), stem(stem), precision(precision), arguments(call.args()) {}

  Value *accurate() {
    const bool single = precision->isFloatTy();
    if (const Intrinsic::ID id = intrinsicFor(stem, single)) return builder.CreateIntrinsic(precision, id, arguments);
    if (stem == "rsqrt" && single) return reciprocalRoot();
    if (is_contained({"jn", "yn", "norm", "rnorm"}, stem)) {
      if (arguments[1]->getType()->isPointerTy())
        arguments[1] = builder.CreateAddrSpaceCast(arguments[1], builder.getPtrTy());
      return callLibrary(builder, ownPrefix + stem + (single ? "f" : ""), precision, arguments);
    }
    if (stem == "sincos" || stem == "sincospi") {
      const auto [sine, cosine] = callWithSecondResult(precision, arguments[0]);
      return storePair(sine, cosine);
    }
    if (!arguments.back()->getType()->isPointerTy()) return callOcml(call.getType(), arguments);
    const auto [first, second] =
        callWithSecondResult(stem == "modf" ? precision : builder.getInt32Ty(), ArrayRef(arguments).drop_back());
    builder.CreateStore(second, arguments.back());
    return first;
  }

  /// Null where the hardware has nothing quicker.
  Value *approximate() {
    const IRBuilderBase::FastMathFlagGuard restore(builder);
    builder.getFastMathFlags().setApproxFunc();
    Value *const x = arguments[0];
    // The instructions take their angle in turns.
    const auto ofTurns = [&](Intrinsic::ID id) {
      return builder.CreateUnaryIntrinsic(id, builder.CreateFMul(x, ConstantFP::get(precision, numbers::inv_pi / 2)));
    };
    if (stem == "sin") return ofTurns(Intrinsic::amdgcn_sin);
    if (stem == "cos") return ofTurns(Intrinsic::amdgcn_cos);
    if (stem == "tan" || stem == "sincos") {
      Value *const sine = ofTurns(Intrinsic::amdgcn_sin), *const cosine = ofTurns(Intrinsic::amdgcn_cos);
      return stem == "tan" ? builder.CreateFDiv(sine, cosine) : storePair(sine, cosine);
    }
    if (stem == "pow")
      return builder.CreateUnaryIntrinsic(
          Intrinsic::exp2, builder.CreateFMul(arguments[1], builder.CreateUnaryIntrinsic(Intrinsic::log2, x)));
    const Intrinsic::ID id = intrinsicFor(stem, /*single=*/true);
    return isAccurateInSingle(id) ? builder.CreateUnaryIntrinsic(id, x) : nullptr;
  }

private:
  /// With these marks the back end makes one instruction of the two, and scales a denormal first.
  Value *reciprocalRoot() {
    const IRBuilderBase::FastMathFlagGuard restore(builder);
    builder.getFastMathFlags().setAllowContract();
    builder.setDefaultFPMathTag(MDBuilder(builder.getContext()).createFPMath(2));
    return builder.CreateFDiv(ConstantFP::get(precision, 1),
                              builder.CreateUnaryIntrinsic(Intrinsic::sqrt, arguments[0]));
  }

  Value *callOcml(Type *result, ArrayRef<Value *> operands) {
    const StringRef name = StringSwitch<StringRef>(stem)
                               .Case("cyl_bessel_i0", "i0")
                               .Case("cyl_bessel_i1", "i1")
                               .Case("norm3d", "len3")
                               .Case("norm4d", "len4")
                               .Case("normcdf", "ncdf")
                               .Case("normcdfinv", "ncdfinv")
                               .Case("powi", "pown")
                               .Case("rnorm3d", "rlen3")
                               .Case("rnorm4d", "rlen4")
                               .Default(stem);
    return callLibrary(builder, "__ocml_" + name + (precision->isFloatTy() ? "_f32" : "_f64"), result, operands);
  }

  /// ocml writes it through a pointer to the stack.
  std::pair<Value *, Value *> callWithSecondResult(Type *type, ArrayRef<Value *> inputs) {
    auto *const slot = new AllocaInst(type, space::local, "", call.getFunction()->getEntryBlock().begin());
    SmallVector<Value *> operands(inputs);
    operands.push_back(slot);
    Value *const first = callOcml(precision, operands);
    return {first, builder.CreateLoad(type, slot)};
  }

  Value *storePair(Value *sine, Value *cosine) {
    builder.CreateStore(sine, arguments[1]);
    builder.CreateStore(cosine, arguments[2]);
    return noResult(builder);
  }

  IRBuilderBase &builder;
  CallInst &call;
  const StringRef stem;
  Type *const precision;
  SmallVector<Value *> arguments;
};

Value *lowerLibdeviceCall(IRBuilderBase &builder, CallInst &call, StringRef name, bool fastMath) {
  if ((name == "__nv_nan" || name == "__nv_nanf") && call.getType()->isFloatingPointTy())
    return ConstantFP::getQNaN(call.getType());
  const std::optional<MathFunction> function = mathFunctionNamed(name);
  Type *const precision = function && function->isSingle ? builder.getFloatTy() : builder.getDoubleTy();
  if (!function || !isCalledAs(*function, precision, call)) return nullptr;
  Lowering lowering(builder, call, function->stem, precision);
  if (function->isSingle && (function->isFast || fastMath))
    if (Value *quick = lowering.approximate()) return quick;
  return lowering.accurate();
}

} // namespace

Value *lowerGcnMath(IRBuilderBase &builder, Instruction &instruction, const Options &options) {
  if (const StringRef name = undefinedCalleeName(instruction); name.starts_with("__nv_"))
    return lowerLibdeviceCall(builder, cast<CallInst>(instruction), name, options.fastMath);
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    if (call->getType()->isFloatTy() && isAccurateInSingle(call->getIntrinsicID())) return nullptr;
    if (Value *simpler = expandFloatIntrinsic(builder, instruction)) return simpler;
  }
  return lowerMath(builder, instruction, options.fastMath);
}

bool isOwnMath(StringRef name) { return name.starts_with(ownPrefix); }

} // namespace gridkiln::gcn
