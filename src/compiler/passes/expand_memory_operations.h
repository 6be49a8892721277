#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A rule: a long `memcpy`, `memmove` or `memset`, or one of unknown length, becomes loops over the widest words that
/// its alignment allows. NVPTX's own loops move single bytes, and it drops a `memmove` between two address spaces.
llvm::Value *expandMemoryOperation(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::compiler
