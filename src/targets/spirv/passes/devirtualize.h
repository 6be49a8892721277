#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

/// OpenCL has no function pointers. A function's address becomes a number, and a call through a pointer a choice among
/// the functions of its type whose address was taken. Any other value is a fault, through `gridkiln_throw`.
void devirtualize(llvm::Module &module);

} // namespace gridkiln::spirv
