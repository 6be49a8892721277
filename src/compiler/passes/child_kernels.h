// Kernels that other kernels launch. One is known by its address, so all whose address is taken are treated alike.
#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Marks a kernel that the job did not choose, or that a library or the resolver gave.
constexpr llvm::StringLiteral formerKernelAttribute = "gridkiln.former-kernel";

constexpr llvm::StringLiteral argumentBytesName = "__gridkiln_argument_bytes";

/// The functions of NVIDIA's device runtime that launch a kernel.
bool isDeviceRuntimeName(llvm::StringRef name);

/// In a module that launches kernels, makes a kernel of each function that it may launch.
void promoteChildKernels(Compilation &compilation);

bool isChildKernel(const llvm::Function &kernel);
/// Whether it is a kernel only for being launched, so the host does not see it.
bool isHiddenKernel(const llvm::Function &kernel);

bool launchesKernels(const llvm::Module &module);

/// Tells each launch the size of its child's arguments, and has it pass the state on if any child needs that.
void bindLaunches(Compilation &compilation);

} // namespace gridkiln::compiler
