// The dialects' own kinds of `printf`, as calls of the portable one.
#pragma once

#include "compiler/dialects/builtin_call.h"

namespace gridkiln::compiler {

/// OpenCL's has conversions for vectors, such as `%v4hlf`, and returns 0.
llvm::Value *raiseOpenClPrintf(const BuiltinCall &call);

/// HIP's is a chain of `__ockl_printf_*` calls that each append to a message. The last of them prints.
llvm::Value *raiseHipPrintf(const BuiltinCall &call);

} // namespace gridkiln::compiler
