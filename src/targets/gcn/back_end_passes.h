#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::gcn {

/// The back end's passes that would cost this module more than they gain.
llvm::SmallVector<llvm::StringRef> passesToSkip(const llvm::Module &module);

/// Cuts the long blocks of a large function into regions that the schedulers, which are quadratic, take one by one.
void boundSchedulingRegions(llvm::Module &module);

} // namespace gridkiln::gcn
