// A builtin is a few PTX instructions, or one call of the inlined math, the host's math library or the runtime.
#include "targets/cpu/builtins.h"

#include "compiler/dialects/math_functions.h"
#include "compiler/dialects/portable.h"
#include "compiler/dialects/ptx/libdevice.h"
#include "targets/cpu/imports.h"
#include "targets/cpu/inline_math.h"
#include "targets/cpu/ptx/machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

/// In a signature the result comes first: `x` is `float` or `double`, and the others are `i32`, `i64`, pointer, void.
struct Call {
  std::string callee;
  StringRef signature;
  bool isSingle = false;
  bool inDouble = false; ///< A `float` is computed by the `double` function.
  enum { Host, Service, Inline } kind = Host;
};

std::optional<Call> callOf(StringRef name) {
  if (const StringRef signature = StringSwitch<StringRef>(name)
                                      .Case("vprintf", "ipp")
                                      .Case("malloc", "pl")
                                      .Case("free", "vp")
                                      .Case("__assertfail", "vppipl")
                                      .Default("");
      !signature.empty())
    return Call{.callee = name.str(), .signature = signature, .kind = Call::Service};
  if (name == "__gridkiln_rounded") return Call{"rounded", "xiixxx"};
  if (name == "__gridkiln_narrow") return Call{"narrow", "ixiiiii"};
  if (name == "__gridkiln_nth_set_bit") return Call{"nthSetBit", "iiii"};
  if (name == "__nv_frsqrt_rn") return Call{*inlineMathSymbol("rsqrt", false), "xx", true, true, Call::Inline};

  const std::optional<compiler::MathFunction> math = compiler::mathFunctionNamed(name);
  if (!math) return std::nullopt;
  const StringRef stem = math->stem;
  for (const bool inDouble : {false, true})
    if (const std::optional<std::string> symbol = inlineMathSymbol(stem, math->isSingle && !inDouble))
      return Call{*symbol, math->signature, math->isSingle, inDouble, Call::Inline};
  constexpr StringRef withSingleForm = "logb remainder nextafter fdim ldexp scalbn frexp modf remquo ilogb norm rnorm";
  if (is_contained(split(withSingleForm, ' '), stem))
    return Call{(stem + (math->isSingle ? "f" : "")).str(), math->signature, math->isSingle};
  return Call{stem == "jn" ? "besselJ" : stem == "yn" ? "besselY" : stem.str(), math->signature, math->isSingle, true};
}

bool suits(Type *type, char letter, bool isSingle) {
  switch (letter) {
  case 'x':
    return isSingle ? type->isFloatTy() : type->isDoubleTy();
  case 'v':
    return type->isVoidTy();
  default: // Front ends pass pointers as integers, and the reverse.
    return type->isIntOrPtrTy();
  }
}

llvm::Error define(const Call &call, Function &function, bool flushDenormals) {
  const StringRef parameters = call.signature.drop_front();
  const auto parameterSuits = [&](const Argument &parameter) {
    return suits(parameter.getType(), parameters[parameter.getArgNo()], call.isSingle);
  };
  if (function.arg_size() != parameters.size() || !all_of(function.args(), parameterSuits) ||
      !(suits(function.getReturnType(), call.signature[0], call.isSingle) || function.getReturnType()->isVoidTy()))
    return createStringError("its parameters or result differ");

  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  const auto typeOf = [&](char letter) -> Type * {
    if (letter == 'x') return call.isSingle && !call.inDouble ? builder.getFloatTy() : builder.getDoubleTy();
    if (letter == 'v' || letter == 'p') return letter == 'v' ? builder.getVoidTy() : builder.getPtrTy();
    return builder.getIntNTy(letter == 'i' ? 32 : 64);
  };
  const auto convert = [&](Value *value, Type *type) {
    const auto flush = [&](Value *x) {
      return flushDenormals && x->getType()->isFloatTy() ? ptx::flushDenormal(builder, x) : x;
    };
    if (type->isFloatingPointTy()) return flush(builder.CreateFPCast(flush(value), type));
    if (type->isPointerTy() && value->getType()->isPointerTy()) return builder.CreateAddrSpaceCast(value, type);
    return ptx::reinterpret(builder, value, type);
  };
  SmallVector<Value *> arguments;
  for (const auto [parameter, letter] : zip(function.args(), parameters))
    arguments.push_back(convert(&parameter, typeOf(letter)));
  Type *resultType = typeOf(call.signature[0]);
  Value *result = call.kind == Call::Service  ? callService(builder, call.callee, resultType, arguments)
                  : call.kind == Call::Inline ? compiler::callPure(builder, call.callee, resultType, arguments)
                                              : callHost(builder, call.callee, resultType, arguments);
  if (function.getReturnType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(convert(result, function.getReturnType()));
  return llvm::Error::success();
}

} // namespace

bool isBuiltin(StringRef name) { return ptx::isLibdeviceInstruction(name) || callOf(name); }

llvm::Error defineBuiltin(StringRef name, Function &function, bool flushDenormals) {
  // `lowerMathIntrinsics` makes this call of that instruction.
  const bool isInstruction = ptx::isLibdeviceInstruction(name) && name != "__nv_rsqrtf";
  if (const std::optional<Call> call = callOf(name); call && !isInstruction)
    return define(*call, function, flushDenormals);
  return ptx::defineLibdeviceInstruction(name, function, ptx::machine(), flushDenormals);
}

} // namespace gridkiln::cpu
