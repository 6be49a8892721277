#pragma once

#include "targets/cpu/vector/addresses.h"

namespace gridkiln::cpu {

/// Writes the loads, stores and atomic operations of one block. None touches an inactive lane's address.
class MemoryAccesses {
public:
  /// `gathersByHand` counts down the gathers that may still be written as a load for each lane, which is faster than
  /// several of the processor's own, but much more code.
  MemoryAccesses(Lanes &lanes, llvm::BasicBlock &block, unsigned &gathersByHand);

  /// Returns false if the instruction is none of those.
  bool emit(llvm::Instruction &instruction);

  /// If not null, each vector access of global memory also asks the cache for what lies this many bytes further on.
  llvm::Value *lookAhead = nullptr;

private:
  /// Accesses of neighbouring members of one record, which are made as one.
  struct Group {
    Address address; ///< The lowest.
    std::optional<std::int64_t> stride;
    llvm::SmallVector<std::pair<llvm::Instruction *, std::int64_t>, 4> members; ///< With their distances from it.
  };
  using Values = llvm::SmallVector<llvm::Value *, 4>;

  static bool join(Group &group, llvm::Instruction &access, const Address &address);
  void emitGroup(const Group &group);
  Values emitUniform(llvm::Instruction &access, llvm::Value *pointer);
  Values emitContiguous(const Group &group, llvm::Value *first, bool isMasked);
  Values emitScattered(const Group &group, bool isRare);
  llvm::Value *emitScattered(llvm::Instruction &access, std::int64_t shift, bool isRare);
  llvm::Value *gatherByHand(llvm::Type *type, llvm::Value *pointers);
  llvm::Value *emitAtomic(llvm::Instruction &instruction);
  llvm::Value *emitCombined(llvm::AtomicRMWInst &update, bool isPrivate);
  void noteForm(Gang::Form form, std::int64_t step);

  Lanes &lanes;
  llvm::IRBuilderBase &builder;
  unsigned &gathersByHand;
  std::vector<Group> groups;
  llvm::DenseMap<const llvm::Instruction *, std::size_t> groupOf;
  std::optional<std::int64_t> notedForm;
};

} // namespace gridkiln::cpu
