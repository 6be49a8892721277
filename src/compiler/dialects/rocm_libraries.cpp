// OCML and OCKL, the ROCm device libraries. A name ends in its type, as in `__ocml_sin_f32` and `__ockl_wfred_min_u64`.
#include "compiler/dialects/amdgpu_parts.h"
#include "compiler/dialects/builtin_math.h"
#include "compiler/dialects/formats.h"
#include "compiler/dialects/opencl_parts.h"
#include "compiler/dialects/portable.h"
#include "compiler/dialects/ptx/operation.h"
#include "compiler/passes/add_parameter.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::compiler::amdgpu {
namespace {

/// Such as `add_rtz`.
Value *roundedArithmetic(const BuiltinCall &call, StringRef operation, Rounding rounding) {
  IRBuilderBase &builder = call.builder;
  const auto [arithmetic, letters] = StringSwitch<std::pair<Arithmetic, StringRef>>(operation)
                                         .Cases({"add", "sub"}, {Arithmetic::Add, "f="})
                                         .Case("mul", {Arithmetic::Multiply, "f="})
                                         .Case("div", {Arithmetic::Divide, "f="})
                                         .Case("sqrt", {Arithmetic::Root, "f"})
                                         .Case("fma", {Arithmetic::Fma, "f=="})
                                         .Default({});
  if (letters.empty() || !call.takes(letters) || call.x[0]->getType()->getScalarSizeInBits() > 64) return nullptr;
  builder.clearFastMathFlags();
  SmallVector<Value *> operands = call.x;
  if (operation == "sub") operands[1] = builder.CreateFNeg(operands[1]);
  return ptx::arithmeticOf(builder, arithmetic, rounding, operands);
}

Value *raiseWaveFunction(const BuiltinCall &call, bool isSigned) {
  IRBuilderBase &builder = call.builder;
  const auto [family, operation] = call.name.split('_');
  if (call.name == "lane") return laneIndex(builder);
  Value *const active = activeLanes(builder);
  if (call.name == "activelane")
    return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, builder.CreateAnd(active, laneMask(builder, "lt")));
  if (call.is({"wfany", "wfall", "wfsame"}) && call.takes("i")) {
    Value *const votes = ballot(builder, active, call.truth(0));
    Value *const any = builder.CreateIsNotNull(votes), *const all = builder.CreateICmpEQ(votes, active);
    return call.name == "wfany" ? any : call.name == "wfall" ? all : builder.CreateICmpEQ(any, all);
  }
  if (call.name == "wfbcast" && call.takes("iw")) return shuffle(builder, active, call.x[0], call.x[1]);
  const std::optional<Combiner> combiner = combinerNamed(operation);
  if (!combiner) return nullptr;
  if (family == "wfred" && call.takes("*")) return scan(builder, {*combiner, Span::All, isSigned}, active, call.x[0]);
  if (family != "wfscan" || !call.takes("*i")) return nullptr;
  if (const auto *known = dyn_cast<ConstantInt>(call.x[1]))
    return scan(builder, {*combiner, known->isZero() ? Span::Exclusive : Span::Inclusive, isSigned}, active, call.x[0]);
  Value *const inclusive = scan(builder, {*combiner, Span::Inclusive, isSigned}, active, call.x[0]);
  Value *const exclusive = scan(builder, {*combiner, Span::Exclusive, isSigned}, active, call.x[0]);
  return inclusive ? builder.CreateSelect(call.truth(1), inclusive, exclusive) : nullptr;
}

Value *raiseService(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  Type *const pointer = builder.getPtrTy();
  if (call.name == "grid_sync") return callCollective(builder, "gridkiln_sync_grid", builder.getVoidTy());
  if (call.name == "grid_is_valid")
    return builder.CreateIsNotNull(callPure(builder, "__gridkiln_grid_arrivals", pointer));
  if (call.name == "cyclectr") return callLibrary(builder, "gridkiln_clock", builder.getInt64Ty(), {});
  if (call.name == "steadyctr") // It ticks at 100 MHz.
    return builder.CreateUDiv(callLibrary(builder, "gridkiln_nanoseconds", builder.getInt64Ty(), {}),
                              builder.getInt64(10));
  if (call.name == "dm_alloc" && call.takes("i"))
    return callLibrary(builder, "gridkiln_malloc", pointer, builder.CreateZExtOrTrunc(call.x[0], builder.getInt64Ty()));
  if (call.name == "dm_dealloc" && call.takes("i"))
    return callLibrary(builder, "gridkiln_free", builder.getVoidTy(), builder.CreateIntToPtr(call.x[0], pointer));
  if (call.is({"is_local_addr", "is_private_addr"}) && call.takes("p"))
    return isInSpace(builder, call.name == "is_local_addr" ? "shared" : "private", call.x[0]);
  return nullptr;
}

/// Intrinsics under a library's name.
Value *raiseInstruction(BuiltinCall &call, bool isSigned) {
  const bool isDot = call.is({"sdot2", "sdot4", "sdot8", "udot2", "udot4", "udot8", "fdot2"});
  if (isDot ? !call.takes("*=*i") : !call.takes("www")) return nullptr;
  if (isDot) {
    // Four bytes come as a vector, which the intrinsic takes as a word.
    const FunctionType *const wanted =
        Intrinsic::getType(call.builder.getContext(), Intrinsic::lookupIntrinsicID(("llvm.amdgcn." + call.name).str()));
    if (call.type != wanted->getReturnType()) return nullptr;
    for (auto [argument, type] : zip(call.x, wanted->params())) {
      if (!CastInst::isBitCastable(argument->getType(), type)) return nullptr;
      argument = call.builder.CreateBitCast(argument, type);
    }
  }
  if (call.name == "bitalign") return call.builder.CreateIntrinsic(Intrinsic::fshr, {call.x[0]->getType()}, call.x);
  if (!isDot)
    call.name = StringSwitch<StringRef>(call.name)
                    .Case("bfe", isSigned ? "sbfe" : "ubfe")
                    .Case("bytealign", "alignbyte")
                    .Case("sad", "sad.u8")
                    .Case("sadw", "sad.u16")
                    .Default("");
  return isDot || call.type->isIntegerTy(32) ? raiseArithmeticIntrinsic(call) : nullptr;
}

bool isPrintfPart(StringRef name) { return name.starts_with("printf_") || name.starts_with("fprintf_"); }

} // namespace

Value *raiseOcml(BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  const auto [stem, type] = call.name.rsplit('_');
  if (StringRef mode = stem.split('_').first; mode.consume_front("cvt") && call.takes("*"))
    return convertNumber(builder, call.x[0], call.type,
                         {.fromSigned = type.starts_with("s"), .rounding = roundingNamed(mode)});
  if (const std::optional<Rounding> rounding = roundingNamed(stem.rsplit('_').second))
    return roundedArithmetic(call, stem.rsplit('_').first, *rounding);
  if (stem == "nan") return call.type->isFPOrFPVectorTy() ? ConstantFP::getNaN(call.type) : nullptr;
  const StringRef name = StringSwitch<StringRef>(stem)
                             .Case("fmuladd", "mad")
                             .Case("native_rcp", "recip")
                             .Case("i0", "cyl_bessel_i0")
                             .Case("i1", "cyl_bessel_i1")
                             .Case("len3", "norm3d")
                             .Case("len4", "norm4d")
                             .Case("rlen3", "rnorm3d")
                             .Case("rlen4", "rnorm4d")
                             .Case("ncdf", "normcdf")
                             .Case("ncdfinv", "normcdfinv")
                             .Default(stem);
  return opencl::onEachLane(call, [&](ArrayRef<Value *> x) { return floatBuiltin(builder, name, x); });
}

bool isWaveFunction(StringRef name) {
  return name.starts_with("wf") || name.starts_with("lane_") || name.starts_with("activelane_") ||
         name.starts_with("readuplane_");
}

Value *raiseOckl(BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  if (call.name.starts_with("get_")) return opencl::raiseWorkItemFunction(call);
  if (call.name.starts_with("to_")) return opencl::raiseSpaceCast(call);
  const bool isWave = isWaveFunction(call.name);
  const auto [stem, type] = call.name.rsplit('_');
  const bool isSigned = type.starts_with("i");
  if (is_contained({"8", "16", "32", "64"}, type.substr(1))) call.name = stem;
  if (isWave) return raiseWaveFunction(call, isSigned);
  if (StringRef operation = call.name; operation.consume_front("wgred_") && combinerNamed(operation) && call.takes("*"))
    return scan(builder, {*combinerNamed(operation), Span::All, isSigned}, nullptr, call.x[0]);
  if (call.name == "mul24" && call.takes("ww") && call.type->isIntegerTy(32)) {
    call.name = isSigned ? "mul.i24" : "mul.u24";
    return raiseArithmeticIntrinsic(call);
  }
  if (call.name == "atomic_add_noret" && call.takes("pf")) {
    call.name = "atomic_add";
    return opencl::raiseAtomic(call, isSigned);
  }
  if (Value *value = raiseService(call)) return value;
  if (Value *value = integerBuiltin(builder, call.name, isSigned, call.x)) return value;
  return raiseInstruction(call, isSigned);
}

void raisePrintfChains(Module &module) {
  SmallVector<std::pair<CallInst *, Value *>> results;
  for (Function &function : module)
    if (StringRef name = function.getName();
        function.isDeclaration() && name.consume_front("__ockl_") && isPrintfPart(name))
      for (CallInst *call : callsOf(function)) {
        if (!call->getType()->isIntegerTy(64)) continue;
        IRBuilder<> builder(call);
        const BuiltinCall part(builder, *call, name);
        const auto *isLast = part.x.empty() ? nullptr : dyn_cast<ConstantInt>(part.x.back());
        const bool prints = !name.ends_with("_begin") && !(isLast && isLast->isZero());
        results.emplace_back(call, prints ? part.result(raiseHipPrintf(part)) : builder.getInt64(0));
      }
  for (const auto &[call, result] : results) {
    call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
}

} // namespace gridkiln::compiler::amdgpu
