// The device library reads what belongs to a launch through getters (see device/library.h). Each getter's value is made
// in the kernel and passed down, in a register, to only those functions that lead to it.
#pragma once

#include "compiler/passes/add_parameter.h"

namespace gridkiln::compiler {

constexpr llvm::StringLiteral mailboxGetter = "__gridkiln_mailbox";
/// True in a kernel that has an attribute of this same name.
constexpr llvm::StringLiteral outlastsExitGetter = "__gridkiln_waits_outlast_exit";
/// Memory of the thread's own, for what raised code needs to outlive a function.
constexpr llvm::StringLiteral scratchGetter = "__gridkiln_thread_scratch";
constexpr unsigned scratchBytes = 336;

bool isStateGetter(llvm::StringRef name);

/// The functions, kernels included, that may come to call this getter.
FunctionSet functionsReaching(llvm::Module &module, llvm::StringRef getter);

/// Whether the kernel's last parameter is the hidden one, and whether its seed is used.
bool takesState(const llvm::Function &kernel);
bool takesSeed(const llvm::Function &kernel);

/// The kernels that need the hidden parameter and do not have it yet.
FunctionSet kernelsLackingState(llvm::Module &module);

/// Replaces a kernel with one that has the hidden parameter, unless it has.
void giveState(llvm::Function &kernel);

/// Gives the hidden parameter to the kernels that need it, and replaces the getters.
void addKernelState(llvm::Module &module);

} // namespace gridkiln::compiler
