#pragma once

#include "compiler/target.h"

#include <llvm/ADT/ArrayRef.h>

namespace gridkiln {

/// Every built-in target.
llvm::ArrayRef<compiler::TargetFamily> targetFamilies();

/// Null if there is no such target.
const compiler::TargetFamily *findFamily(const std::string &target);

} // namespace gridkiln
