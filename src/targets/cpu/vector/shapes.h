// How a value differs between the lanes of a gang.
#pragma once

#include "targets/cpu/vector/thread_function.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace gridkiln::cpu {

struct Shape {
  enum Kind : std::uint8_t {
    Unseen,
    Exact,  ///< Each active lane has `base + stride * lane`, wrapped to its type. Only the base is computed.
    Likely, ///< Most gangs will find it so, but each must check.
    Varying,
  };

  bool isUniform() const { return kind == Exact && stride == 0; }
  bool operator==(const Shape &) const = default;

  Kind kind = Unseen;
  std::int64_t stride = 0;
  unsigned zeros = 0; ///< How many low bits of the base are zero, if it is exact and has a stride.
};

class Shapes {
public:
  explicit Shapes(const ThreadFunction &thread);

  Shape operator[](const llvm::Value *value) const;

  /// Takes in what is now known of the operands. `isJoin` says that the lanes in the block may have come by different
  /// ways, or at different times. Returns whether the shape changed; it only ever gets weaker.
  bool update(const llvm::Instruction &instruction, bool isJoin);

  /// Whether the lanes of an exact integer differ only in low bits, which are zero in its base, so that none carries.
  bool isAligned(const llvm::Value *value) const;

private:
  Shape ofPhi(const llvm::PHINode &phi, bool isJoin) const;
  Shape ofInstruction(const llvm::Instruction &instruction) const;
  Shape ofAddress(const llvm::GetElementPtrInst &address) const;
  Shape ofBinary(const llvm::BinaryOperator &operation) const;
  Shape ofBitwise(const llvm::BinaryOperator &operation, const llvm::APInt &constant) const;
  Shape ofCast(const llvm::CastInst &cast) const;
  Shape ofComparison(const llvm::ICmpInst &comparison) const;
  unsigned zerosOf(const llvm::Value *value) const;
  unsigned laneBits(const llvm::Value *value) const;

  const unsigned width;
  const llvm::DataLayout &layout;
  llvm::DenseMap<const llvm::Value *, Shape> known;
};

} // namespace gridkiln::cpu
