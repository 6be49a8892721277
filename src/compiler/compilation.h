#pragma once

#include "artifact/dependency.h"
#include "compiler/diagnostics.h"
#include "compiler/target.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

class Compilation;

/// Turns one of the job's CUDA C++ sources into a verified module in the compilation's context, or throws `Error`.
using FrontEnd = std::unique_ptr<llvm::Module> (*)(Compilation &compilation, const Source &source, DebugInfo level);

/// All the state of one job. Nothing in it outlives the job but the artifact.
class Compilation {
public:
  Compilation(const Job &job, PassCallback callerPasses);

  const Job &job;
  const PassCallback callerPasses;
  FrontEnd frontEnd = nullptr;
  /// The job's options, with what they and the module's flags imply filled in.
  Options options;
  /// The one that the job's source was written in, as its triple says.
  Dialect dialect = Dialect::Nvvm;
  /// Keep the source's line information, or make it up from the IR's text, so that findings can be located.
  bool locating = false;

  Diagnostics diagnostics;
  Artifact artifact;
  /// Every file that the front end read or looked for. The front end resets it if the result depends on anything else
  /// outside the job, such as the clock; the job is then not cached.
  std::optional<std::vector<artifact::Dependency>> dependencies = std::vector<artifact::Dependency>();
  std::unique_ptr<Target> target;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

} // namespace gridkiln::compiler
