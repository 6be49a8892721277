#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Rust has no way to declare shared memory but inline PTX: `{ .shared .align 4 .b8 tile[1024]; cvta.shared.u64 $0,
/// tile; }`. As a variable, it is still one object when its function is inlined twice, and its accesses are known to be
/// shared.
void liftSharedDeclarations(llvm::Module &module);

} // namespace gridkiln::compiler
