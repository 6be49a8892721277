#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// A rule: a call of an undefined function of libm, libc or compiler-rt (`sqrtf`, `memcpy`, `__udivti3`) becomes the
/// instruction or intrinsic that means the same.
llvm::Value *lowerLibraryCall(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

/// Whether `lowerLibraryCall` knows this name.
bool isLoweredLibraryFunction(llvm::StringRef name);

/// Whether `device/libc.cpp` defines this name.
bool isInDeviceLibc(llvm::StringRef name);

/// The name of the function that this instruction calls, if it is only declared and is no intrinsic; else empty.
llvm::StringRef undefinedCalleeName(const llvm::Instruction &instruction);

/// Gives each use of a declared function, other than calling it, a small function that calls it. The rules for calls
/// then serve function pointers too.
void wrapAddressUses(llvm::Function &function);

} // namespace gridkiln::compiler
