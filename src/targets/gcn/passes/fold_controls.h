#pragma once

#include "gridkiln/compiler.h"
#include "targets/gcn/machine.h"

#include <llvm/IR/Module.h>

namespace gridkiln::gcn {

/// Whether this is one of the constants by which the device libraries ask for the processor and the math options.
bool isControl(llvm::StringRef name);

/// Defines those constants, and removes the code that they rule out, which need not be valid for this processor.
/// ROCm has a file for each value, but an older ROCm has none for a newer processor.
void foldControls(llvm::Module &module, const Processor &processor, const Options &options);

} // namespace gridkiln::gcn
