// A gang is as many threads of a block as run together, one in each lane of a vector.
#pragma once

#include "runtime/drivers/cpu/abi.h"

#include <llvm/IR/Function.h>

#include <optional>

namespace gridkiln::cpu {

/// The scalar code of one thread, in terms of its place in its gang. Only the lane differs within a gang.
struct ThreadFunction {
  enum Parameter { Thread, Lane, Column, Y, Z, Number, Frame };

  llvm::Argument *operator[](Parameter parameter) const { return function->getArg(parameter); }

  llvm::Function *function = nullptr;
  std::uint32_t processorLevel = 0;
  std::uint64_t argumentBytes = 0;
  std::optional<Index3> block = {}; ///< The shape of every block, if known.

  unsigned width = 0;
  /// Otherwise a gang lies within one row, where it has a `Column`. Either way it has a `Number` in its block.
  bool spansRows = false;
  bool isWarp = false;
  bool hasBarriers = false;
  bool takesTurns = false; ///< A gang may stop before its end, and go on after the others have run.
  /// Of the memory that a gang has to itself.
  std::uint64_t frameBytes = 0;
  llvm::Align frameAlignment = llvm::Align(64);
};

/// Thrown for a kernel that must stay scalar. The reason is a sentence about "it".
struct NotVectorizable {
  std::string reason;
};

} // namespace gridkiln::cpu
