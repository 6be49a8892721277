// An address as a sum, so that each access can compute it in the cheapest way.
#pragma once

#include "targets/cpu/vector/lanes.h"

namespace gridkiln::cpu {

struct Address {
  struct Term {
    enum Extension { None, Signed, Unsigned };
    bool operator==(const Term &) const = default;

    llvm::Value *value;
    Extension extension; ///< To 64 bits.
    std::uint64_t scale;
  };

  /// With `splitsIndices`, it also takes apart the narrow sums that promise not to wrap.
  Address(llvm::Value *pointer, const Shapes &shapes, bool splitsIndices);

  /// The distance between the lanes' addresses, if that is sure or likely to be fixed.
  std::optional<std::int64_t> stride(const Shapes &shapes) const;

  /// Whether it is known to lie in shared memory or on the stack.
  bool isLocal(const ThreadFunction &thread) const;

  /// Lane 0's address, and the condition under which the stride holds.
  std::pair<llvm::Value *, llvm::Value *> emitFirst(Lanes &lanes) const;

  struct Vector {
    llvm::Value *pointers;
    /// If the pointers are `base + step * indices`, with signed indices of 32 bits.
    llvm::Value *base = nullptr, *indices = nullptr;
    std::int64_t step = 0;
  };
  Vector emitAll(Lanes &lanes) const;

  llvm::Value *root = nullptr; ///< A uniform pointer, or null.
  llvm::SmallVector<Term, 4> terms;
  std::uint64_t offset = 0;

private:
  void add(Term term, const Shapes &shapes, bool splitsIndices, unsigned depth);
  llvm::Value *emitPointer(Lanes &lanes, llvm::Value *sum) const;
};

} // namespace gridkiln::cpu
