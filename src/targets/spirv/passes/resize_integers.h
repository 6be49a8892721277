#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::spirv {

/// A rule: arithmetic on an odd width is done in the next plain one, and on over 64 bits word by word. Such values are
/// then only moved, truncated, zero-extended and bit-cast, which is left to `splitValues`.
llvm::Value *resizeInteger(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

/// The rule leaves divisions of over 64 bits, which become loops here. Returns whether there was one.
bool expandWideDivisions(llvm::Module &module);

} // namespace gridkiln::spirv
