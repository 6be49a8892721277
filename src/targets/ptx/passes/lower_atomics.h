#pragma once

#include "targets/ptx/architecture.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <optional>

namespace gridkiln::ptx {

/// A rule: every atomic gets one of PTX's scopes, a read-modify-write gets its ordering as fences, and an atomic that
/// may hit the stack, where PTX leaves it undefined, tests for that first.
class AtomicLowering {
public:
  AtomicLowering(llvm::Module &module, const Architecture &architecture) : module(module), architecture(architecture) {}

  llvm::Value *operator()(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

private:
  llvm::SyncScope::ID legalScope(const llvm::Instruction &atomic);
  bool mayHitStack(const llvm::Instruction &atomic);

  llvm::Module &module;
  const Architecture &architecture;
  // Worked out when the first atomic asks.
  std::optional<bool> stackEscapes;
  std::optional<bool> sharesAcrossBlocks;
};

} // namespace gridkiln::ptx
