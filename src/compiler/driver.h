#pragma once

#include "compiler/compilation.h"

#include <llvm/ADT/ArrayRef.h>

namespace gridkiln::compiler {

struct Result {
  Artifact artifact;
  /// As in `Compilation`.
  std::optional<std::vector<artifact::Dependency>> dependencies;
};

/// Takes a job through every stage, for the target of one of `families`.
Result runJob(const Job &job, llvm::ArrayRef<TargetFamily> families, FrontEnd frontEnd,
              const PassCallback &callerPasses);

} // namespace gridkiln::compiler
