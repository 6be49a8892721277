#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Gives the module another layout without moving a byte: wherever the two layouts disagree about a type, every
/// offset, size and alignment is first spelled out as the module's own layout has it.
void changeLayout(llvm::Module &module, const llvm::DataLayout &layout);

} // namespace gridkiln::compiler
