#pragma once

#include "targets/gcn/machine.h"

#include <llvm/IR/Instructions.h>

#include <optional>

namespace gridkiln::gcn {

/// Compiles these calls of intrinsics or inline assembly, and the module's own assembly, apart from the job. Returns
/// what the back end says against them, if anything.
std::optional<std::string> probe(const llvm::Module &module, llvm::ArrayRef<llvm::CallInst *> calls,
                                 const Processor &processor);

} // namespace gridkiln::gcn
