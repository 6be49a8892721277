#include "targets/ptx/machine.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

using namespace llvm;

namespace gridkiln::ptx {
namespace {

/// A machine keeps the names of the parameters that it has seen.
constexpr std::size_t maxGeneratedBytes = 1 << 20;

thread_local std::optional<Machine> spare;

std::unique_ptr<TargetMachine> create(const Architecture &architecture, unsigned version, bool optimizes) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  const Triple triple("nvptx64-nvidia-cuda");
  std::string unused;
  TargetOptions options;
  // ptxas does not read a directory in `.file`.
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DisableDwarfDirectory;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, unused)
          ->createTargetMachine(triple, architecture.name, "+ptx" + std::to_string(version), options, std::nullopt,
                                std::nullopt, optimizes ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
}

bool makesCalls(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && !call->isInlineAsm() && !call->getIntrinsicID();
  });
}

} // namespace

Machine::Machine(const Architecture &architecture, unsigned ptxVersion, int optimizationLevel)
    : kind(&architecture, ptxVersion, optimizationLevel > 0) {
  if (spare && spare->kind == kind)
    *this = *std::exchange(spare, std::nullopt);
  else
    machine = create(architecture, ptxVersion, optimizationLevel > 0);
}

void Machine::retire(const Module &module, StringRef ptx) && {
  generatedBytes += ptx.size();
  // A machine numbers its calls from its creation on, and the numbers appear in the code.
  if (generatedBytes <= maxGeneratedBytes && none_of(module, makesCalls) && !ptx.contains("callseq"))
    spare = std::move(*this);
}

} // namespace gridkiln::ptx
