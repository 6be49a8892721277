#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::cpu {

/// Fuses each multiply and add that may be fused, and forbids the back end to fuse any other. Its own choice depends on
/// the blocks around them, which differ between scalar and vector code.
void fuseProducts(llvm::Module &module);

} // namespace gridkiln::cpu
