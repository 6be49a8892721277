#include "compiler/dialects/math_functions.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gridkiln::compiler {

StringRef mathSignature(StringRef stem) {
  static constexpr std::pair<StringRef, StringRef> functions[] = {
      {"sin cos tan exp exp2 exp10 log log2 log10 round logb asin acos atan sinh cosh tanh asinh acosh atanh log1p "
       "expm1 cbrt rcbrt rsqrt sinpi cospi j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1 erf erfc erfcx erfinv erfcinv "
       "normcdf normcdfinv lgamma tgamma",
       "xx"},
      {"pow fmod remainder nextafter fdim atan2 hypot rhypot", "xxx"},
      {"norm3d rnorm3d", "xxxx"},
      {"norm4d rnorm4d", "xxxxx"},
      {"ldexp scalbn powi", "xxi"},
      {"frexp modf", "xxp"},
      {"remquo", "xxxp"},
      {"ilogb", "ix"},
      {"sincos sincospi", "vxpp"},
      {"norm rnorm", "xip"},
      {"jn yn", "xix"},
  };
  for (const auto &[stems, signature] : functions)
    if (is_contained(split(stems, ' '), stem)) return signature;
  return "";
}

bool hasFastForm(StringRef stem) {
  return is_contained({"sin", "cos", "tan", "sincos", "exp", "exp10", "log", "log2", "log10", "pow", "tanh"}, stem);
}

std::optional<MathFunction> mathFunctionNamed(StringRef symbol) {
  if (!symbol.consume_front("__nv_")) return std::nullopt;
  const bool isFast = symbol.consume_front("fast_");
  const bool isSingle = (isFast || mathSignature(symbol).empty()) && symbol.consume_back("f");
  const StringRef signature = mathSignature(symbol);
  if (signature.empty() || (isFast && !(isSingle && hasFastForm(symbol)))) return std::nullopt;
  return MathFunction{symbol, signature, isSingle, isFast};
}

} // namespace gridkiln::compiler
