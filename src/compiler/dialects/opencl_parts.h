// The parts of `raiseOpenCl`. Each takes a function's name in OpenCL C, and gives null if it is not of its kind.
#pragma once

#include "compiler/dialects/builtin_call.h"

namespace gridkiln::compiler::opencl {

llvm::Value *raiseWorkItemFunction(const BuiltinCall &call);
/// Barriers, and all that a work-group or a sub-group does together.
llvm::Value *raiseGroupFunction(const BuiltinCall &call, bool isSigned);

/// Atomics and fences.
llvm::Value *raiseAtomic(const BuiltinCall &call, bool isSigned);
llvm::Value *raiseSpaceCast(const BuiltinCall &call);
/// `vload4`, `vstore_half_rtz` and the like, and the copies of a whole work-group.
llvm::Value *raiseTransfer(const BuiltinCall &call, unsigned elementBytes);

/// Math, conversions, geometry and selection, on scalars and vectors.
llvm::Value *raiseArithmetic(const BuiltinCall &call, bool isSigned);

/// Applies a function of scalars to a call that may be of vectors. A scalar argument stands for each lane, and a
/// pointer for the start of a vector. A truth value becomes 1, or all ones in a vector.
llvm::Value *onEachLane(const BuiltinCall &call,
                        llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)> function);

/// Restates a call of SPIR-V's `__spirv_NAME` or `llvm.spv.NAME` as OpenCL C would have it, whose name goes to
/// `storage`. Returns false if there is no such function.
bool respellSpirv(BuiltinCall &call, bool &isSigned, std::string &storage);
bool respellIntrinsic(BuiltinCall &call, bool &isSigned);
/// The function that gives what the variable `__spirv_BuiltInNAME` holds, or nothing.
llvm::StringRef functionOfBuiltIn(llvm::StringRef name);

} // namespace gridkiln::compiler::opencl
