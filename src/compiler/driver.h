#pragma once

#include "compiler/target.h"

#include <llvm/ADT/ArrayRef.h>

namespace gridkiln::compiler {

/// Takes a job through every stage, for the target of one of `families`.
Artifact runJob(const Job &job, llvm::ArrayRef<TargetFamily> families, const PassCallback &callerPasses);

} // namespace gridkiln::compiler
