#pragma once

#include "targets/cpu/vector/lanes.h"

namespace gridkiln::cpu {

/// Computes the base of an instruction whose shape is exact.
llvm::Value *emitBase(Lanes &lanes, llvm::Instruction &instruction);

/// Computes the vector of any other instruction, except an access of memory or a meeting.
llvm::Value *emitVector(Lanes &lanes, llvm::Instruction &instruction);

} // namespace gridkiln::cpu
