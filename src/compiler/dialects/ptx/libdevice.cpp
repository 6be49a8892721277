#include "compiler/dialects/ptx/libdevice.h"

#include "compiler/dialects/ptx/intrinsics.h"
#include "compiler/dialects/ptx/translate.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gridkiln::compiler::ptx {
namespace {

/// One instruction's word, or whole statements. `~` stands for the job's `.ftz`, and `#` for `.f64` or `~.f32`.
struct Ptx {
  std::string text;
  bool isSingle = false;
};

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

StringRef lookUp(ArrayRef<Entry> table, StringRef name) {
  for (const Entry &entry : table)
    if (is_contained(split(entry.names, ' '), name)) return entry.text;
  return "";
}

/// A name that ends in its rounding, such as `fadd_rz` or `double2int_ru`.
std::optional<Ptx> roundedDefinition(StringRef name) {
  const auto [stem, mode] = name.rsplit('_');
  if (!is_contained({"rn", "rz", "rd", "ru"}, mode)) return {};
  const std::string rounding = mode == "rd" ? ".rm" : mode == "ru" ? ".rp" : "." + mode.str();
  if (const std::optional<std::string> conversion = ptxConversion(stem)) return Ptx{*conversion + rounding + "~", true};
  if (stem == "fmaf_ieee") return Ptx{"fma.f32" + rounding};
  if (stem == "fmaf" || stem == "fma") return Ptx{"fma#" + rounding, stem == "fmaf"};
  const StringRef operation = stem.substr(1);
  if ((stem.starts_with("f") || stem.starts_with("d")) &&
      is_contained({"add", "sub", "mul", "div", "rcp", "sqrt"}, operation))
    return Ptx{operation.str() + "#" + rounding, stem.starts_with("f")};
  return {};
}

std::optional<Ptx> definitionOf(StringRef name) {
  if (!name.consume_front("__nv_")) return {};
  for (const ArrayRef<Entry> table : {ArrayRef(exactPtx), ArrayRef(singlePtx)})
    if (const StringRef text = lookUp(table, name); !text.empty()) return Ptx{text.str(), true};
  for (const bool isSingle : {false, true}) {
    const StringRef stem = !isSingle ? name : name.ends_with("f") ? name.drop_back() : "";
    if (const StringRef text = lookUp(genericPtx, stem); !text.empty()) return Ptx{text.str(), isSingle};
  }
  return roundedDefinition(name);
}

} // namespace

bool isLibdeviceInstruction(StringRef name) { return definitionOf(name).has_value(); }

llvm::Error defineLibdeviceInstruction(StringRef name, Function &function, const Machine &machine,
                                       bool flushDenormals) {
  const Ptx definition = *definitionOf(name);
  const std::string flush = definition.isSingle && flushDenormals ? ".ftz" : "";
  std::string text;
  for (const char letter : definition.text)
    text += letter == '~'         ? flush
            : letter != '#'       ? std::string(1, letter)
            : definition.isSingle ? flush + ".f32"
                                  : ".f64";
  if (!text.ends_with(';')) text = ptxInstruction(text, function);
  return translate({.text = text}, function, machine);
}

} // namespace gridkiln::compiler::ptx
