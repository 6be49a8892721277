// The parts of `raiseAmdgpu`. Each gives null for a call that is not of its kind.
#pragma once

#include "compiler/dialects/builtin_call.h"

namespace gridkiln::compiler::amdgpu {

/// These take an intrinsic's name without `llvm.amdgcn.` and its types.
bool isWaveIntrinsic(llvm::StringRef name);
llvm::Value *raiseWaveIntrinsic(const BuiltinCall &call);
llvm::Value *raiseArithmeticIntrinsic(const BuiltinCall &call);

/// These take a function's name without `__ocml_` or `__ockl_`.
llvm::Value *raiseOcml(BuiltinCall &call);
bool isWaveFunction(llvm::StringRef name);
llvm::Value *raiseOckl(BuiltinCall &call);

/// The chain of HIP's `printf` must be read whole, so this comes before the rules.
void raisePrintfChains(llvm::Module &module);

/// Replaces the pointers to the dispatch packet and the hidden arguments, and the loads through them.
void raisePackets(llvm::Module &module);

} // namespace gridkiln::compiler::amdgpu
