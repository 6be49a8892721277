// What marks a function as a kernel, and what the host must know about one.
#pragma once

#include "gridkiln/artifact.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

class Compilation;

/// After loading, a kernel of any dialect has the `ptx_kernel` convention, and its launch bounds are `nvvm.*`
/// attributes. A target with other marks changes them as it emits.
bool isKernel(const llvm::Function &function);
llvm::SmallVector<llvm::Function *> kernelsOf(llvm::Module &module);

/// Keeps as kernels those that the job asks for, and gives them the job's launch bounds.
void selectKernels(Compilation &compilation);

LaunchBounds launchBounds(const llvm::Function &kernel);

/// The argument buffer of a kernel: each parameter at its alignment, as in a C struct.
std::vector<Parameter> parameterLayout(const llvm::Function &kernel);

/// Attributes that keep what `parameterLayout` says of a parameter's kind and type, once it is passed as plain bytes.
llvm::AttrBuilder rememberType(const llvm::Argument &parameter);

/// Renames a symbol that the host looks up, and remembers its name in the source.
void renameKeepingSourceName(llvm::GlobalObject &symbol, const llvm::Twine &name);
llvm::StringRef sourceName(const llvm::GlobalObject &symbol);

/// Fills in the artifact's kernels and globals from the final module.
void describeModule(Compilation &compilation);

/// Replaces `llvm.global_ctors` with one kernel that calls them in order, and names it in the artifact.
/// The driver does this just before `Target::emit`, so printed IR keeps the usual form.
void createInitializerKernel(Compilation &compilation);

} // namespace gridkiln::compiler
