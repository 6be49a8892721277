#include "targets/cpu/passes/waiting.h"

#include "compiler/address_spaces.h"
#include "compiler/kernels.h"
#include "targets/cpu/imports.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

SmallPtrSet<const BasicBlock *, 16> blocksInLoops(const Function &function) {
  SmallPtrSet<const BasicBlock *, 16> found;
  for (auto component = scc_begin(&function); !component.isAtEnd(); ++component)
    if (component.hasCycle()) found.insert_range(*component);
  return found;
}

StringRef calledService(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() ? serviceName(*call->getCalledFunction()) : "";
}

/// Whether this can show a thread what another has written since it last looked.
bool observesOthers(const Instruction &instruction) {
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return !load->isSimple() && !isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand()));
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return !instruction.use_empty();
  return isa<FenceInst>(instruction);
}

/// Older kernels end a reduction through a volatile pointer to shared memory, with no barrier between the steps.
bool mayRelyOnLockstep(const Instruction &instruction) {
  const Value *pointer = getLoadStorePointerOperand(&instruction);
  if (!pointer || !instruction.isVolatile() || instruction.isAtomic()) return false;
  const Value *object = getUnderlyingObject(pointer);
  const unsigned space = object->getType()->getPointerAddressSpace();
  const auto *parameter = dyn_cast<Argument>(object);
  return space == compiler::space::shared ||
         (space == compiler::space::generic && !isa<AllocaInst, GlobalValue>(object) &&
          !(parameter && compiler::isKernel(*parameter->getParent())));
}

} // namespace

void insertYields(Module &module) {
  const bool hasShared = any_of(module.globals(), [](const GlobalVariable &variable) {
    return variable.getAddressSpace() == compiler::space::shared;
  });
  unsigned place = 0;
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    const auto inLoops = blocksInLoops(function);
    // Any function but a kernel may be called from a loop.
    const bool isCalled = !compiler::isKernel(function) || !function.use_empty();
    for (BasicBlock *block : ReversePostOrderTraversal(&function)) {
      bool mustPoll = isCalled || inLoops.contains(block);
      for (Instruction &instruction : *block) {
        if (calledService(instruction) == "converge") {
          instruction.setOperand(0, ConstantInt::get(instruction.getType(), ++place));
        } else if (hasShared && mayRelyOnLockstep(instruction)) {
          IRBuilder<> builder(&instruction);
          callService(builder, "converge", builder.getInt32Ty(), builder.getInt32(++place));
        } else if (mustPoll && observesOthers(instruction)) {
          IRBuilder<> builder(&instruction);
          callService(builder, "poll", builder.getVoidTy());
          mustPoll = false;
        }
      }
    }
  }
}

KernelTraits traitsOf(const Function &kernel) {
  KernelTraits traits;
  SmallSetVector<const Function *, 8> reached;
  reached.insert(&kernel);
  bool callsIndirectly = false;
  for (size_t i = 0; i < reached.size(); ++i) {
    traits.loops |= i != 0 || !blocksInLoops(*reached[i]).empty();
    for (const Instruction &instruction : instructions(*reached[i])) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      if (!call) continue;
      const auto *callee = dyn_cast<Function>(call->getCalledOperand());
      if (!callee && !std::exchange(callsIndirectly, true)) {
        for (const Function &function : *kernel.getParent())
          if (!function.isDeclaration() && function.hasAddressTaken()) reached.insert(&function);
      } else if (callee && !callee->isDeclaration()) {
        reached.insert(callee);
      } else if (const StringRef service = calledService(instruction); !service.empty()) {
        traits.waits |=
            !is_contained({"fault", "__assertfail", "vprintf", "malloc", "free", "isShared", "isLocal"}, service);
      }
    }
  }
  return traits;
}

} // namespace gridkiln::cpu
