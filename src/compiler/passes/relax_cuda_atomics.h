#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// CUDA defines `atomicAdd` and its kin as relaxed and device-wide, but Clang emits them as sequentially consistent and
/// system-wide, counting on a back end that ignores both. Gridkiln honours both, so this gives the atomics inside
/// Clang's own wrappers (`__iAtomicAdd`, `__fAtomicExch_block`, ...) the meaning that CUDA gives them.
void relaxCudaAtomics(llvm::Module &module);

} // namespace gridkiln::compiler
