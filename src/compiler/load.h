#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

bool isCuda(const Source &source);

/// Parses and verifies one of the job's sources, and keeps or makes the line information that the job needs.
std::unique_ptr<llvm::Module> readModule(Compilation &compilation, const Source &source);

/// Makes a module from any front end this job's: one kind of kernel mark, and none of the attributes and flags that
/// spoke of the front end's own target. `adoptLayout` does the rest once the kernels are chosen.
void adoptModule(Compilation &compilation, llvm::Module &module, Dialect dialect);

/// The part of `adoptModule` that concerns one function's attributes.
void adoptFunction(llvm::Function &function);

} // namespace gridkiln::compiler
