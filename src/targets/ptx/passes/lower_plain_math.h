#pragma once

#include "gridkiln/compiler.h"

#include <llvm/IR/Module.h>

namespace gridkiln::ptx {

/// Replaces calls of the libdevice functions that are one instruction. A kernel with no others then needs no toolkit,
/// and does not pay for reading libdevice.
void lowerPlainMath(llvm::Module &module, const Options &options);

} // namespace gridkiln::ptx
