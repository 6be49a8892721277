#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Whether `device/grid_groups.cpp` defines this name.
bool isGridFunction(llvm::StringRef name);

/// Raises NVVM's intrinsics, inline PTX and all of libdevice but its math functions. Returns whether the code
/// counts on warps of 32 lanes.
bool raiseNvvm(Compilation &compilation);

} // namespace gridkiln::compiler
