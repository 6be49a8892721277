// The stated limits on input. LLVM recurses and flattens without any of its own.
#pragma once

#include "gridkiln/compiler.h"

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

constexpr std::size_t maxSourceBytes = 256 << 20;
/// Of brackets in text, and of types inside types.
constexpr unsigned maxNesting = 1000;
/// In one value that is loaded, stored or passed whole.
constexpr std::uint64_t maxScalarsInValue = 32768;

/// Throws if the text is nested too deeply to be given to the parser.
void checkTextNesting(const std::string &name, llvm::StringRef text);

/// Throws if a type is nested too deeply, or is too large for any address space.
void checkTypes(const std::string &name, const llvm::Module &module);

/// How many scalars a value of this type consists of. Saturates just above `maxScalarsInValue`.
std::uint64_t scalarCount(const llvm::Type &type);

} // namespace gridkiln::compiler
