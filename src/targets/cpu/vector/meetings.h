// The calls at which threads meet.
#pragma once

#include "targets/cpu/imports.h"

namespace gridkiln::cpu {

/// A call of the `warp` service.
struct Meeting {
  static std::optional<Meeting> of(const llvm::Instruction &instruction) {
    if (calledService(instruction) != "warp") return std::nullopt;
    const auto *kind = llvm::cast<llvm::ConstantInt>(instruction.getOperand(1));
    return Meeting{static_cast<WarpOperation>(kind->getZExtValue()), instruction.getOperand(2),
                   instruction.getOperand(3), instruction.getOperand(4)};
  }

  bool isBarrier() const { return operation >= WarpOperation::BarrierWait; }

  WarpOperation operation;
  llvm::Value *partners, *value, *extra;
};

inline bool asksForActiveLanes(const llvm::Instruction &instruction) {
  return calledService(instruction) == "converge";
}

} // namespace gridkiln::cpu
