// What the parts of the vectorizer share while they write a gang's code.
#pragma once

#include "targets/cpu/vector/shapes.h"

#include <llvm/IR/IRBuilder.h>

namespace gridkiln::cpu {

/// An inactive lane may hold anything, even poison. A mask never does, and is never empty where code runs.
class Lanes {
public:
  Lanes(const ThreadFunction &thread, const Shapes &shapes, llvm::Function &target);

  /// Gives a value of the thread's code its base if its shape is exact, or else its vector.
  void define(const llvm::Value *value, llvm::Value *replacement) { values[value] = replacement; }
  llvm::Value *base(llvm::Value *value) const;
  llvm::Value *vector(llvm::Value *value);
  llvm::Value *inLane(llvm::Value *value, llvm::Value *lane);

  /// A struct, array or vector becomes an aggregate of a vector for each member.
  llvm::Type *widen(llvm::Type *type) const;
  llvm::Value *splat(llvm::Value *scalar);
  llvm::Value *blend(llvm::Value *condition, llvm::Value *chosen, llvm::Value *other);
  /// `first + stride * lane`, for an integer or a pointer.
  llvm::Value *sequence(llvm::Value *first, std::int64_t stride);

  /// The active lanes for which `condition` holds.
  llvm::Value *where(llvm::Value *condition) { return builder.CreateLogicalAnd(mask, condition); }
  llvm::Value *toBits(llvm::Value *lanes); ///< An `i32`.
  llvm::Value *fromBits(llvm::Value *bits);
  llvm::Value *any(llvm::Value *lanes);
  llvm::Value *all(llvm::Value *lanes);
  llvm::Value *firstOf(llvm::Value *bits);

  /// Inserts a copy of the instruction with other operands.
  llvm::Instruction *copy(const llvm::Instruction &instruction,
                          llvm::function_ref<llvm::Value *(llvm::Value *)> operand);
  /// Runs the instruction for one active lane after another, and returns the vector of its results. `finish` may put
  /// something else in place of the copy.
  llvm::Value *runByLane(const llvm::Instruction &instruction,
                         llvm::function_ref<llvm::Value *(llvm::Instruction &)> finish = nullptr);
  /// A loop that turns while some of `bits` are left. `body` gets those and the value so far, and returns both anew.
  using Turn = std::pair<llvm::Value *, llvm::Value *>;
  llvm::Value *whileAny(llvm::Value *bits, llvm::Value *initial,
                        llvm::function_ref<Turn(llvm::Value *, llvm::Value *)> body);

  llvm::BasicBlock *newBlock();
  /// Stores a vector whose elements are about to be loaded one by one.
  void spill(llvm::Value *vector, llvm::Value *pointer);
  /// Memory for one vector, which the next instruction may use again.
  llvm::Value *scratch(unsigned number);

  void enter(llvm::Value *activeLanes);
  /// Writes a member of the runtime's `Gang`.
  void note(std::size_t offset, llvm::Value *value);
  /// Must come before anything that may fault.
  void noteLanes();
  void faultIfAny(llvm::Value *lanes, Cause cause);

  const ThreadFunction &thread;
  const Shapes &shapes;
  const unsigned width;
  llvm::IRBuilder<> builder;
  llvm::Value *mask = nullptr;
  llvm::Value *firstThread = nullptr; ///< The rank in its block of lane 0.

private:
  llvm::Value *extract(llvm::Value *vector, llvm::Type *type, llvm::Value *lane);
  llvm::Value *insert(llvm::Value *vector, llvm::Value *scalar, llvm::Value *lane);
  llvm::Value *member(llvm::Value *scalar, unsigned index);
  void setThreadIndex(llvm::Value *lane);

  llvm::Function &target;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> values;
  llvm::SmallVector<llvm::Value *> scratchSlots;
  bool lanesAreNoted = false;
};

/// Whether a vector of this type lies in memory as an array of it does, and the processor has such vectors.
bool isPlainElement(llvm::Type *type);

} // namespace gridkiln::cpu
