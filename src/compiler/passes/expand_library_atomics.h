#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Each `gridkiln_atomic_*` and `gridkiln_fence` becomes the one instruction that it stands for. They are not in
/// `device/`, since Clang drops the scope of an atomic operation for NVPTX.
void expandLibraryAtomics(Compilation &compilation);

bool isLibraryAtomic(llvm::StringRef name);

} // namespace gridkiln::compiler
