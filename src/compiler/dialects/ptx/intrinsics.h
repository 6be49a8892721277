#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <string>

namespace gridkiln::compiler::ptx {

/// The PTX that an NVVM intrinsic stands for, as `ptx::translate` takes it.
std::optional<std::string> ptxOfIntrinsic(const llvm::Function &intrinsic);

/// The instruction with this word, and as its operands all of the function's results and parameters.
std::string ptxInstruction(const llvm::Twine &word, const llvm::Function &function);

/// The word of the `cvt` that a name such as `d2ui` or `double2uint` stands for, without its rounding.
std::optional<std::string> ptxConversion(llvm::StringRef name);

} // namespace gridkiln::compiler::ptx
