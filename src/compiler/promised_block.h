// The shape that a specialized kernel's blocks are known to have. Unlike a launch bound, the code does not state it.
#pragma once

#include "compiler/kernels.h"

#include <llvm/IR/Constants.h>

namespace gridkiln::compiler {

constexpr llvm::StringLiteral promisedBlockKind = "gridkiln.block";

inline void promiseBlock(llvm::Function &kernel, const std::array<std::uint32_t, 3> &block) {
  llvm::Constant *extents = llvm::ConstantDataArray::get(kernel.getContext(), block);
  kernel.setMetadata(promisedBlockKind, llvm::MDNode::get(kernel.getContext(), llvm::ConstantAsMetadata::get(extents)));
}

/// That block, or else the one that the bounds require; zeros if neither is known.
inline std::array<std::uint32_t, 3> promisedBlock(const llvm::Function &kernel) {
  std::array<std::uint32_t, 3> block = launchBounds(kernel).exactBlock;
  const llvm::MDNode *node = kernel.getMetadata(promisedBlockKind);
  if (!node || node->getNumOperands() != 1) return block;
  const auto *extents = llvm::mdconst::dyn_extract_or_null<llvm::ConstantDataArray>(node->getOperand(0));
  if (extents && extents->getNumElements() == block.size() && extents->getElementType()->isIntegerTy(32))
    for (unsigned axis = 0; axis < block.size(); ++axis) block[axis] = extents->getElementAsInteger(axis);
  return block;
}

} // namespace gridkiln::compiler
