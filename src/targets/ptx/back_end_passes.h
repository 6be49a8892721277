#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace gridkiln::ptx {

/// The passes of LLVM's back end that would harm this module, or take time and gain it nothing.
llvm::SmallVector<llvm::StringRef> passesToSkip(const llvm::Module &module);

} // namespace gridkiln::ptx
