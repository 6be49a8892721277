#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::compiler::ptx {

class Operation;

/// The variable, in the local address space, that holds a thread's carry flag.
constexpr llvm::StringLiteral carryName = "gridkiln.carry";

/// What the lanes of a warp meet for. The reductions are of unsigned words.
enum class Meeting : std::uint32_t { Shuffle, Ballot, Match, Add, Min, Max, And, Or, Xor };

/// The part of PTX's meaning that depends on what runs it.
class Machine {
public:
  virtual ~Machine() = default;

  /// Whether approximate instructions give precise results, and halves are computed in a wider type.
  virtual bool isExact() const = 0;
  /// Of a load or store, in bytes.
  virtual unsigned widestAtomic() const = 0;

  /// Masks and results are `i32`.
  virtual llvm::Value *activeMask(llvm::IRBuilderBase &builder) const = 0;
  /// Only a shuffle has a `lane`.
  virtual llvm::Value *meet(llvm::IRBuilderBase &builder, Meeting kind, llvm::Value *mask, llvm::Value *value,
                            llvm::Value *lane) const = 0;

  /// Sees each instruction first. It emits barriers, tests of address spaces, the ways for a thread to end and whatever
  /// else only it can, and returns false for the others.
  virtual bool emit(Operation &operation) const = 0;
};

} // namespace gridkiln::compiler::ptx
