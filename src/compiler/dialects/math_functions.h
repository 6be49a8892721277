// The math functions of the portable set, which have libdevice's names. Each target maps them to its own library.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace gridkiln::compiler {

struct MathFunction {
  llvm::StringRef stem; ///< `sin` for `__nv_sin`, `__nv_sinf` and `__nv_fast_sinf`.
  /// The result, then the parameters: `x` is the function's precision, `i` an `i32`, `p` a pointer, `v` void.
  llvm::StringRef signature;
  bool isSingle = false;
  bool isFast = false;
};

std::optional<MathFunction> mathFunctionNamed(llvm::StringRef symbol);

/// Empty if there is no such function.
llvm::StringRef mathSignature(llvm::StringRef stem);

bool hasFastForm(llvm::StringRef stem);

} // namespace gridkiln::compiler
