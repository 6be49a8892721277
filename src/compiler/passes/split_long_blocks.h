#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Cuts very long blocks into pieces, since instruction selection and the merging of loads and stores are quadratic in
/// a block's length. Returns whether it cut any.
bool splitLongBlocks(llvm::Module &module);

} // namespace gridkiln::compiler
