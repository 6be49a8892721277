// What the words of PTX's matrix instructions say, and the words of their intrinsics.
#pragma once

#include "runtime/drivers/cpu/matrix.h"

#include <llvm/IR/Function.h>

#include <optional>

namespace gridkiln::cpu::ptx {

/// The shape, layouts and types in the word of a `wmma` or `mma` instruction, each in their order.
struct MatrixForm {
  explicit MatrixForm(llvm::StringRef word);

  /// Each gives nothing for what PTX does not have.
  std::optional<MatrixProduct> product() const;
  /// For a load or store, a product in which the matrix has this role.
  std::optional<Fragment> fragment(MatrixRole role) const;

  /// Of one lane. WMMA holds A and B of halves more than once.
  unsigned registerCount(const Fragment &fragment) const;

  bool isWmma;
  llvm::StringRef shape;
  llvm::SmallVector<llvm::StringRef, 4> layouts, types;
};

/// As `ptxOfIntrinsic`, for the matrix intrinsics.
std::optional<std::string> ptxOfMatrixIntrinsic(const llvm::Function &intrinsic);

} // namespace gridkiln::cpu::ptx
