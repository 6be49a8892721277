// libdevice's functions that are a few PTX instructions: bit tricks, conversions and basic arithmetic.
#pragma once

#include "compiler/dialects/ptx/machine.h"

#include <llvm/Support/Error.h>

namespace gridkiln::compiler::ptx {

bool isLibdeviceInstruction(llvm::StringRef name);

/// Gives `function` the body of the one named `name`. Fails if its type does not suit it.
llvm::Error defineLibdeviceInstruction(llvm::StringRef name, llvm::Function &function, const Machine &machine,
                                       bool flushDenormals);

} // namespace gridkiln::compiler::ptx
