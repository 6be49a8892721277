// An early pass often meets what it cannot translate in code that will prove dead. It leaves a mark in its place, and
// validation reports the marks that optimization has not removed.
#pragma once

#include "compiler/diagnostics.h"

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler {

/// For a rule: builds the mark, and returns what stands for the instruction's value.
llvm::Value *refuse(llvm::IRBuilderBase &builder, llvm::Instruction &instruction, const llvm::Twine &reason,
                    const llvm::Twine &hint = "");

/// Puts the mark in the instruction's place.
void refuse(llvm::Instruction &instruction, const llvm::Twine &reason, const llvm::Twine &hint = "");

bool isRefusal(const llvm::Function &function);

/// Reports the call and returns true if it is such a mark.
bool reportRefusal(Diagnostics &diagnostics, const llvm::CallBase &call);

} // namespace gridkiln::compiler
