#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::cpu {

/// Gives every function, kernel and service the running `Thread` as its first parameter, and every call its caller's.
/// Variable arguments become one more parameter, which points to them: a GPU's `va_list` is just that pointer.
void passThread(llvm::Module &module);

/// Moves the body, name and attributes to a new function of another type, and erases the old one after `mapParameters`
/// has replaced the uses of its parameters.
llvm::Function *retype(llvm::Function &function, llvm::FunctionType *type,
                       llvm::function_ref<void(llvm::Function &replacement)> mapParameters);

} // namespace gridkiln::cpu
