#pragma once

#include "compiler/target.h"

#include <llvm/ADT/ArrayRef.h>

namespace gridkiln {

/// Every built-in target.
llvm::ArrayRef<compiler::TargetFamily> targetFamilies();

} // namespace gridkiln
