// The math functions of `device/cpu_math.cpp`, which are inlined and so vectorize with their callers.
#pragma once

#include "compiler/compilation.h"

#include <optional>

namespace gridkiln::cpu {

/// The symbol for a function such as `exp` in this precision, if there is one.
std::optional<std::string> inlineMathSymbol(llvm::StringRef stem, bool isSingle);

bool isInlineMath(llvm::StringRef symbol);

/// Makes calls by libdevice's names of the instructions and intrinsics that the back end would leave to the C library.
void lowerMathIntrinsics(llvm::Module &module);

void linkInlineMath(compiler::Compilation &compilation);

} // namespace gridkiln::cpu
