#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Passes variable arguments in a buffer, each aligned as its type is. The back end would do so too, but too late for
/// the buffer's loads and stores to be legalized.
void lowerVariadics(llvm::Module &module);

/// A rule: `va_arg` reads that buffer.
llvm::Value *lowerArgumentFetch(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace gridkiln::compiler
