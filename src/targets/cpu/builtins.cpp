// A builtin is a few PTX instructions, or one call of the host's math library or of the runtime.
#include "targets/cpu/builtins.h"

#include "targets/cpu/imports.h"
#include "targets/cpu/intrinsics.h"
#include "targets/cpu/ptx/operation.h"
#include "targets/cpu/ptx/translate.h"

#include <llvm/ADT/StringExtras.h>

#include <variant>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

/// One instruction's word, or whole statements. `~` stands for the job's `.ftz`, and `#` for `.f64` or `~.f32`.
struct Ptx {
  std::string text;
  bool isSingle = false;
};

/// In a signature the result comes first: `x` is `float` or `double`, and the others are `i32`, `i64`, pointer, void.
struct Call {
  std::string callee;
  StringRef signature;
  bool isSingle = false;
  bool inDouble = false; ///< A `float` is computed by the `double` function.
  bool isService = false;
};

using Definition = std::variant<std::monostate, Ptx, Call>;

struct Entry {
  StringLiteral names, text;
};

constexpr Entry exactPtx[] = {
    {"clz", "clz.b32"},
    {"clzll", "clz.b64"},
    {"popc", "popc.b32"},
    {"popcll", "popc.b64"},
    {"brev", "brev.b32"},
    {"brevll", "brev.b64"},
    {"min", "min.s32"},
    {"umin", "min.u32"},
    {"llmin", "min.s64"},
    {"ullmin", "min.u64"},
    {"max", "max.s32"},
    {"umax", "max.u32"},
    {"llmax", "max.s64"},
    {"ullmax", "max.u64"},
    {"mulhi", "mul.hi.s32"},
    {"umulhi", "mul.hi.u32"},
    {"mul64hi", "mul.hi.s64"},
    {"umul64hi", "mul.hi.u64"},
    {"mul24", "mul24.lo.s32"},
    {"umul24", "mul24.lo.u32"},
    {"sad", "sad.s32"},
    {"usad", "sad.u32"},
    {"abs", "abs.s32"},
    {"llabs", "abs.s64"},
    {"byte_perm", "and.b32 $3, $3, 0x7777; prmt.b32 $0, $1, $2, $3;"},
    {"ffs", "brev.b32 $1, $1; bfind.shiftamt.u32 $0, $1; add.s32 $0, $0, 1;"},
    {"ffsll", "brev.b64 $1, $1; bfind.shiftamt.u64 $0, $1; add.s32 $0, $0, 1;"},
    {"hadd", "and.b32 $0, $1, $2; xor.b32 $1, $1, $2; shr.s32 $1, $1, 1; add.s32 $0, $0, $1;"},
    {"uhadd", "and.b32 $0, $1, $2; xor.b32 $1, $1, $2; shr.u32 $1, $1, 1; add.s32 $0, $0, $1;"},
    {"rhadd", "or.b32 $0, $1, $2; xor.b32 $1, $1, $2; shr.s32 $1, $1, 1; sub.s32 $0, $0, $1;"},
    {"urhadd", "or.b32 $0, $1, $2; xor.b32 $1, $1, $2; shr.u32 $1, $1, 1; sub.s32 $0, $0, $1;"},
    {"int_as_float uint_as_float float_as_int float_as_uint", "mov.b32"},
    {"longlong_as_double double_as_longlong", "mov.b64"},
    {"hiloint2double", "mov.b64 $0, {$2, $1};"},
    {"double2loint", "mov.b64 {$0, _}, $1;"},
    {"double2hiint", "mov.b64 {_, $0}, $1;"},
    {"half2float", "cvt.f32.f16"},
    {"isnanf", "testp.notanumber.f32"},
    {"isnand", "testp.notanumber.f64"},
    {"isinff", "testp.infinite.f32"},
    {"isinfd", "testp.infinite.f64"},
    {"finitef", "testp.finite.f32"},
    {"isfinited", "testp.finite.f64"},
    {"signbitf", "shr.u32 $0, $1, 31;"},
    {"signbitd", "shr.u64 $0, $1, 63;"},
    {"nanf", "mov.b32 $0, 0x7fffffff;"},
    {"nan", "mov.b64 $0, 0xfff8000000000000;"},
    {"copysignf", "copysign.f32 $0, $2, $1;"},
    {"copysign", "copysign.f64 $0, $2, $1;"},
    {"rcp64h", "rcp.approx.ftz.f64"},
};

constexpr Entry singlePtx[] = {
    {"saturatef", "cvt.sat#.f32"},
    {"fast_fdividef", "div.approx#"},
    {"fast_powf", "lg2.approx# $0, $1; mul# $0, $0, $2; ex2.approx# $0, $0;"},
    {"rsqrtf", "rsqrt.approx#"},
};

/// These have a `float` form that ends in `f`.
constexpr Entry genericPtx[] = {
    {"floor", "cvt.rmi##"},
    {"ceil", "cvt.rpi##"},
    {"trunc", "cvt.rzi##"},
    {"rint nearbyint", "cvt.rni##"},
    {"llrint", "cvt.rni.s64#"},
    {"fabs", "abs#"},
    {"fmin", "min#"},
    {"fmax", "max#"},
    {"fma", "fma.rn#"},
    {"sqrt", "sqrt.rn#"},
    {"llround", "cvt.rna.s64#"},
};

/// The host has these for both types.
constexpr Entry hostFunctions[] = {
    {"sin cos tan exp exp2 exp10 log log2 log10 round logb", "xx"},
    {"pow fmod remainder nextafter fdim", "xxx"},
    {"ldexp scalbn", "xxi"},
    {"frexp modf", "xxp"},
    {"remquo", "xxxp"},
    {"ilogb", "ix"},
    {"sincos sincospi", "vxpp"},
    {"norm rnorm", "xip"},
};

constexpr Entry doubleFunctions[] = {
    {"asin acos atan sinh cosh tanh asinh acosh atanh log1p expm1 cbrt rcbrt rsqrt sinpi cospi j0 j1 y0 y1 "
     "cyl_bessel_i0 cyl_bessel_i1 erf erfc erfcx erfinv erfcinv normcdf normcdfinv lgamma tgamma",
     "xx"},
    {"atan2 hypot rhypot", "xxx"},
    {"norm3d rnorm3d", "xxxx"},
    {"norm4d rnorm4d", "xxxxx"},
    {"powi", "xxi"},
    {"jn yn", "xix"},
};

constexpr Entry services[] = {{"vprintf", "ipp"}, {"malloc", "pl"}, {"free", "vp"}, {"__assertfail", "vppipl"}};

StringRef lookUp(ArrayRef<Entry> table, StringRef name) {
  for (const Entry &entry : table)
    if (is_contained(split(entry.names, ' '), name)) return entry.text;
  return "";
}

/// A name that ends in its rounding, such as `fadd_rz` or `double2int_ru`.
Definition roundedDefinition(StringRef name) {
  const auto [stem, mode] = name.rsplit('_');
  if (!is_contained({"rn", "rz", "rd", "ru"}, mode)) return {};
  const std::string rounding = mode == "rd" ? ".rm" : mode == "ru" ? ".rp" : "." + mode.str();
  if (const std::optional<std::string> conversion = ptxConversion(stem)) return Ptx{*conversion + rounding + "~", true};
  if (stem == "fmaf_ieee") return Ptx{"fma.f32" + rounding};
  if (stem == "fmaf" || stem == "fma") return Ptx{"fma#" + rounding, stem == "fmaf"};
  if (name == "frsqrt_rn") return Call{"rsqrt", "xx", true, true};
  const StringRef operation = stem.substr(1);
  if ((stem.starts_with("f") || stem.starts_with("d")) &&
      is_contained({"add", "sub", "mul", "div", "rcp", "sqrt"}, operation))
    return Ptx{operation.str() + "#" + rounding, stem.starts_with("f")};
  return {};
}

Definition definitionOf(StringRef name) {
  if (const StringRef signature = lookUp(services, name); !signature.empty())
    return Call{.callee = name.str(), .signature = signature, .isService = true};
  if (!name.consume_front("__nv_")) return {};
  for (const ArrayRef<Entry> table : {ArrayRef(exactPtx), ArrayRef(singlePtx)})
    if (const StringRef text = lookUp(table, name); !text.empty()) return Ptx{text.str(), true};
  if (is_contained(split("fast_sinf fast_cosf fast_tanf fast_sincosf fast_expf fast_exp10f fast_logf fast_log2f "
                         "fast_log10f fast_tanhf",
                         ' '),
                   name))
    name.consume_front("fast_");
  for (const bool isSingle : {false, true}) {
    const StringRef stem = !isSingle ? name : name.ends_with("f") ? name.drop_back() : "";
    if (const StringRef text = lookUp(genericPtx, stem); !text.empty()) return Ptx{text.str(), isSingle};
    if (const StringRef signature = lookUp(hostFunctions, stem); !signature.empty())
      return Call{name.str(), signature, isSingle};
    if (const StringRef signature = lookUp(doubleFunctions, stem); !signature.empty())
      return Call{stem == "jn" ? "besselJ" : stem == "yn" ? "besselY" : stem.str(), signature, isSingle, true};
  }
  return roundedDefinition(name);
}

llvm::Error define(const Ptx &definition, Function &function, bool flushDenormals) {
  const std::string flush = definition.isSingle && flushDenormals ? ".ftz" : "";
  std::string text;
  for (const char letter : definition.text)
    text += letter == '~'         ? flush
            : letter != '#'       ? std::string(1, letter)
            : definition.isSingle ? flush + ".f32"
                                  : ".f64";
  if (!text.ends_with(';')) text = ptxInstruction(text, function);
  return ptx::translate({.text = text}, function);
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
  Value *result = call.isService ? callService(builder, call.callee, typeOf(call.signature[0]), arguments)
                                 : callHost(builder, call.callee, typeOf(call.signature[0]), arguments);
  if (function.getReturnType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(convert(result, function.getReturnType()));
  return llvm::Error::success();
}

} // namespace

bool isBuiltin(StringRef name) { return !std::holds_alternative<std::monostate>(definitionOf(name)); }

llvm::Error defineBuiltin(StringRef name, Function &function, bool flushDenormals) {
  const Definition definition = definitionOf(name);
  if (const auto *call = std::get_if<Call>(&definition)) return define(*call, function, flushDenormals);
  return define(std::get<Ptx>(definition), function, flushDenormals);
}

} // namespace gridkiln::cpu
