#pragma once

#include "gridkiln/compiler.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Reads text or bitcode of any LLVM version and verifies it; throws if it is not valid.
/// A module that states no layout gets its triple's, or NVPTX's unless that is a GPU's. For text, `positions` receives
/// where each instruction stands.
std::unique_ptr<llvm::Module> parse(const Source &source, llvm::LLVMContext &context,
                                    llvm::AsmParserContext *positions);

} // namespace gridkiln::compiler
