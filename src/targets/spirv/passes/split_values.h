#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

/// Replaces each constant expression in a function with instructions.
void expandConstantExpressions(llvm::Module &module);

/// Takes apart each value whose type is not plain. An aggregate or a vector becomes its members, a wide integer or an
/// `fp128` words of 64 bits, and an odd integer or a 16-bit float the next plain integer, with zeros above it.
/// By now such values are only moved, bit-cast, truncated and zero-extended, and no signature has one.
/// Each load and store is left aligned to its size.
void splitValues(llvm::Module &module);

} // namespace gridkiln::spirv
