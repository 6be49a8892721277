#pragma once

#include "compiler/compilation.h"

#include <llvm/ADT/ArrayRef.h>

namespace gridkiln::compiler {

/// Takes a job through every stage, for the target of one of `families`.
Artifact runJob(const Job &job, llvm::ArrayRef<TargetFamily> families, FrontEnd frontEnd,
                const PassCallback &callerPasses);

} // namespace gridkiln::compiler
