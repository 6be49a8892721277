#include "compiler/passes/escape_spin_loops.h"

#include "compiler/device_library.h"
#include "compiler/kernels.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/kernel_state.h"
#include "compiler/passes/kernels_using.h"
#include "compiler/passes/rewrite.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// The mailbox is host memory, and reading it takes as long as a few rounds of a spin loop.
constexpr unsigned roundsPerLook = 256;

bool mentions(StringRef text, std::initializer_list<StringRef> words) {
  return any_of(words, [&](StringRef word) { return text.contains(word); });
}

/// Whether this can show a thread what another has written since it last looked.
bool watchesMemory(const Instruction &instruction) {
  if (isa<FenceInst>(instruction)) return true;
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call) return !instruction.use_empty() && (instruction.isAtomic() || instruction.isVolatile());
  if (const auto *code = dyn_cast<InlineAsm>(call->getCalledOperand()))
    return mentions(code->getAsmString(), {"acquire", "relaxed", "volatile", "atom", "_wait", "ld.c", "membar"});
  const StringRef name = call->getCalledOperand()->getName();
  return name.starts_with("llvm.") && mentions(name, {"atomic", "test.wait", "try.wait", "membar", "nanosleep"});
}

/// A barrier for a number of threads still counts on those that exited, and a loop in inline PTX cannot be changed.
bool outlastsExit(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call) return false;
  if (const auto *code = dyn_cast<InlineAsm>(call->getCalledOperand())) {
    static const Regex counted(R"(bar(rier)?(\.cta)?\.((sync|arrive)[^;]*,|red[^;]*,[^;]*,[^;]*,))");
    return counted.match(code->getAsmString()) || (code->getAsmString().contains("bra") && watchesMemory(*call));
  }
  const StringRef name = call->getCalledOperand()->getName();
  return name.starts_with("llvm.nvvm.barrier.") && name.ends_with(".count");
}

/// The functions that `kernels` may call, and they themselves.
FunctionSet withCallees(Module &module, FunctionSet reached) {
  bool throughPointers = false;
  for (std::size_t next = 0; next < reached.size(); ++next)
    for (Instruction &instruction : instructions(*reached[next])) {
      auto *const call = dyn_cast<CallInst>(&instruction);
      if (!call || call->isInlineAsm()) continue;
      if (auto *callee = dyn_cast<Function>(call->getCalledOperand()))
        reached.insert(callee);
      else if (!std::exchange(throughPointers, true))
        for (Function &function : module)
          if (!isKernel(function) && isAddressTaken(function)) reached.insert(&function);
    }
  return reached;
}

/// The blocks that watch memory, themselves or in a function that they call and come back from.
SmallSetVector<BasicBlock *, 8> watchingBlocks(Module &module, const FunctionSet &functions) {
  SmallSetVector<BasicBlock *, 8> blocks;
  for (Function *function : functions)
    for (BasicBlock &block : *function)
      if (any_of(block, watchesMemory)) blocks.insert(&block);
  SmallPtrSet<const Function *, 8> seen;
  bool throughPointers = false;
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    Function &function = *blocks[next]->getParent();
    if (isKernel(function) || function.doesNotReturn() || !seen.insert(&function).second) continue;
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallInst>(user)) blocks.insert(call->getParent());
    if (isAddressTaken(function) && !std::exchange(throughPointers, true))
      for (CallInst *call : indirectCalls(module)) blocks.insert(call->getParent());
  }
  return blocks;
}

void markKernelsThatMustTrap(Module &module, const FunctionSet &functions) {
  bool any = false;
  for (Function *function : functions) {
    if (none_of(instructions(*function), outlastsExit)) continue;
    for (Function *kernel : kernelsUsing(*function)) kernel->addFnAttr(outlastsExitGetter);
    any = true;
  }
  if (any) return;
  // Most modules have none, and need not pass the answer down.
  for (CallInst *query : callsOfUndefined(module, outlastsExitGetter)) {
    Function &reporter = *query->getFunction();
    query->replaceAllUsesWith(Constant::getNullValue(query->getType()));
    query->eraseFromParent();
    removeUnreachableBlocks(reporter);
  }
}

/// Counts the rounds in the loop's header. Returns whether this one should look.
Instruction *countRounds(const Loop &loop) {
  BasicBlock *const header = loop.getHeader();
  IRBuilder<> builder(header, header->begin());
  PHINode *const before = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(header->getFirstInsertionPt());
  Value *const rounds = builder.CreateAdd(before, builder.getInt32(1));
  for (BasicBlock *from : predecessors(header))
    before->addIncoming(loop.contains(from) ? rounds : builder.getInt32(0), from);
  return cast<Instruction>(builder.CreateIsNull(builder.CreateAnd(rounds, roundsPerLook - 1)));
}

void lookIf(Instruction &isDue) {
  IRBuilder<> builder(SplitBlockAndInsertIfThen(&isDue, std::next(isDue.getIterator()), /*Unreachable=*/false,
                                                MDBuilder(isDue.getContext()).createUnlikelyBranchWeights()));
  if (DISubprogram *scope = isDue.getFunction()->getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(isDue.getContext(), 0, 0, scope));
  callLibrary(builder, "__gridkiln_exit_after_fault", builder.getVoidTy(),
              {callLibrary(builder, mailboxGetter, builder.getPtrTy(), {})});
}

} // namespace

void escapeSpinLoops(Compilation &compilation) {
  Module &module = *compilation.module;
  FunctionSet kernels = functionsReaching(module, mailboxGetter);
  kernels.remove_if([](const Function *function) { return !isKernel(*function); });
  const FunctionSet functions = withCallees(module, kernels);
  markKernelsThatMustTrap(module, functions);
  const auto watching = watchingBlocks(module, functions);
  for (Function *function : functions) {
    // The loop in which a failing thread waits for the report is the one that must not give way to it.
    if (function->hasFnAttribute(libraryAttribute) && function->doesNotReturn()) continue;
    if (none_of(*function, [&](BasicBlock &block) { return watching.contains(&block); })) continue;
    const LoopInfo loops((DominatorTree(*function)));
    SmallSetVector<const Loop *, 4> spinning;
    for (BasicBlock &block : *function)
      if (watching.contains(&block))
        for (const Loop *loop = loops.getLoopFor(&block); loop && spinning.insert(loop);) loop = loop->getParentLoop();
    SmallVector<Instruction *> conditions;
    for (const Loop *loop : spinning) conditions.push_back(countRounds(*loop));
    for (Instruction *isDue : conditions) lookIf(*isDue);
  }
}

} // namespace gridkiln::compiler
