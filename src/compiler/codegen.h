#pragma once

#include "compiler/compilation.h"

#include <llvm/Support/CodeGen.h>

namespace gridkiln::compiler {

/// Runs the back end in this process, without the passes in `skipped`, named as `llc -debug-pass=Arguments` names them.
std::string generateCode(Compilation &compilation, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
                         llvm::ArrayRef<llvm::StringRef> skipped = {});

/// Runs the job's `llc` with the machine's triple, processor, features and level. Its failure is thrown, and anything
/// else that it prints becomes a warning.
std::string generateCodeWithLlc(Compilation &compilation, const llvm::TargetMachine &machine,
                                llvm::CodeGenFileType type, llvm::ArrayRef<std::string> flags = {});

} // namespace gridkiln::compiler
