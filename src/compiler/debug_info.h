#pragma once

#include "gridkiln/compiler.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Gives each function that has no debug information locations in the IR's own text, named `file`.
/// What `positions` does not hold, as with bitcode, gets line 0: its call chain is still known.
void addTextLocations(llvm::Module &module, llvm::StringRef file, const llvm::AsmParserContext &positions);

/// Keeps what the level asks for, in the form that a GPU's assembler takes, whatever the front end asked for.
void setDebugLevel(llvm::Module &module, DebugInfo level);

} // namespace gridkiln::compiler
