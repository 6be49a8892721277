#pragma once

#include "compiler/compilation.h"

#include <llvm/IR/Instructions.h>

namespace gridkiln::compiler {

/// Walks a legalized module and reports the types, casts, writes and sizes that a GPU cannot have. A target adds what
/// it alone knows.
class GpuValidator {
public:
  struct Limits {
    llvm::StringRef code; ///< What the target's code is called: "PTX".
    std::uint64_t parameterBytes;
    std::uint64_t parameterAlignment;
    std::uint64_t staticSharedBytes;
    std::uint64_t constantBytes;
    std::uint64_t stackBytes;
    std::uint64_t atomicBytes;
    llvm::StringRef sharedHint;
    llvm::StringRef atomicHint;
  };

  GpuValidator(Compilation &compilation, const Limits &limits);
  virtual ~GpuValidator() = default;

  void run();

protected:
  virtual void checkDeclaration(llvm::Function &function) = 0;
  virtual void checkCall(llvm::CallBase &call) = 0;
  /// Reports an address space that the target lacks, and returns whether it has it.
  virtual bool checkSpace(llvm::Instruction &place, unsigned number) = 0;
  /// Whether a pointer can be cast between these two spaces, neither of them generic.
  virtual bool overlap(unsigned lower, unsigned higher) const = 0;

  Compilation &compilation;
  llvm::Module &module;
  const llvm::DataLayout &layout;
  Diagnostics &diagnostics;

private:
  void checkVariables();
  void checkSharedMemory();
  void checkKernel(llvm::Function &kernel);
  void checkAlignments(const llvm::Value &place, llvm::AttributeList attributes);
  void checkType(const llvm::Value &place, llvm::Type *type);
  void checkInstruction(llvm::Instruction &instruction);
  void checkConstant(llvm::Instruction &place, llvm::Constant &constant);
  void checkCast(llvm::Instruction &place, llvm::Value &value);
  void checkAddress(llvm::Instruction &place, const llvm::Value &address, bool writes);
  void checkAtomic(llvm::Instruction &atomic, llvm::Type *type);
  void checkSlot(llvm::AllocaInst &slot, std::uint64_t &stackBytes);

  const Limits limits;
  llvm::SmallPtrSet<llvm::Type *, 16> goodTypes;
  llvm::SmallPtrSet<llvm::Constant *, 16> checkedConstants;
};

} // namespace gridkiln::compiler
