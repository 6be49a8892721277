// The arithmetic that OpenCL C defines. The ROCm device libraries have the same functions under the same names.
#pragma once

#include "support/rounding.h"

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// Each takes scalars, and gives null if it has no function of this name for these types.
llvm::Value *floatBuiltin(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value *> arguments);
llvm::Value *integerBuiltin(llvm::IRBuilderBase &builder, llvm::StringRef name, bool isSigned,
                            llvm::ArrayRef<llvm::Value *> arguments);

/// `rte`, `rtz`, `rtp` or `rtn`.
std::optional<Rounding> roundingNamed(llvm::StringRef name);

struct Conversion {
  bool fromSigned = false, toSigned = false, saturates = false;
  std::optional<Rounding> rounding = {}; ///< By default, toward zero for an integer and else to nearest.
};

/// Between scalars; null if either is no number of up to 64 bits.
llvm::Value *convertNumber(llvm::IRBuilderBase &builder, llvm::Value *value, llvm::Type *type, const Conversion &how);

} // namespace gridkiln::compiler
