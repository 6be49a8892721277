#include "targets/cpu/vector/vectorize.h"

#include "targets/cpu/imports.h"
#include "targets/cpu/passes/counted_loop.h"
#include "targets/cpu/vector/barriers.h"
#include "targets/cpu/vector/control_flow.h"
#include "targets/cpu/vector/hazards.h"
#include "targets/cpu/vector/prepare.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/BDCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

constexpr std::uint64_t mostThreads = warpSize * warpSize;

/// Writes a `runBlocks`: loops over the blocks, their rounds of turns and their gangs, around the code of one gang.
class BlockRunner {
public:
  BlockRunner(const ThreadFunction &thread, const Schedule &schedule, Function &target)
      : thread(thread), schedule(schedule), target(target), lanes(thread, schedule.shapes, target),
        builder(lanes.builder) {}

  /// Returns the size of a gang's frame.
  std::uint64_t run(const SmallPtrSetImpl<const Instruction *> &mayDeadlock, Passes &passes) {
    builder.SetInsertPoint(lanes.newBlock());
    frames = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), stackBytes));
    frames->setAlignment(thread.frameAlignment);
    site.arrived = builder.CreateAlloca(builder.getInt64Ty());
    site.released = builder.CreateAlloca(builder.getInt64Ty());
    findExtents();
    CountedLoop blocks(builder, target.getArg(1), target.getArg(2));
    callService(builder, "enterBlock", builder.getVoidTy(), {target.getArg(0), blocks.index});
    builder.CreateStore(builder.getInt64(0), site.released);
    BasicBlock *round = lanes.newBlock();
    site.perBlock = builder.CreateBr(round);
    builder.SetInsertPoint(round);
    builder.CreateStore(builder.getInt64(0), site.arrived);

    std::vector<CountedLoop> gangs = openGangs();
    BasicBlock *start = lanes.newBlock(), *next = lanes.newBlock();
    site.end = next;
    if (thread.hasBarriers)
      dispatch(start, next);
    else
      builder.CreateBr(start);
    builder.SetInsertPoint(next);
    for (CountedLoop &loop : reverse(gangs)) loop.close();
    if (thread.hasBarriers) repeatWhileAnyWaits(round);
    blocks.close();
    builder.CreateRetVoid();

    builder.SetInsertPoint(start);
    turns.barriers = emitGang(lanes, schedule, site, mayDeadlock);
    if (!thread.hasBarriers) return thread.frameBytes;
    // So that nothing dead is kept. These leave the blocks as they are.
    passes.run(target, InstSimplifyPass(), BDCEPass());
    const std::uint64_t bytes =
        alignTo(splitAtBarriers(turns, placeOffset() + sizeof(std::uint32_t)), thread.frameAlignment);
    frameOffset->setOperand(1, builder.getInt64(bytes));
    return bytes;
  }

  AllocaInst *frames = nullptr;

private:
  std::uint64_t placeOffset() const { return alignTo(thread.frameBytes, sizeof(std::uint32_t)); }

  void findExtents() {
    for (const auto [axis, extent] : enumerate(extents))
      extent = thread.block ? builder.getInt32((*thread.block)[axis])
                            : loadThreadMember(builder, builder.getInt32Ty(),
                                               offsetof(Thread, blockShape) + axis * sizeof(std::uint32_t));
    if (thread.spansRows)
      extents = {builder.CreateMul(extents[0], builder.CreateMul(extents[1], extents[2])), builder.getInt32(1),
                 builder.getInt32(1)};
    columns =
        builder.CreateLShr(builder.CreateAdd(extents[0], builder.getInt32(thread.width - 1)), Log2_32(thread.width));
  }

  std::vector<CountedLoop> openGangs() {
    std::vector<CountedLoop> loops;
    Value *zero = builder.getInt32(0);
    Value *z = loops.emplace_back(builder, zero, extents[2]).index,
          *y = loops.emplace_back(builder, zero, extents[1]).index;
    Value *row = builder.CreateAdd(builder.CreateMul(z, extents[1]), y);
    Value *threadsBefore = builder.CreateMul(row, extents[0]), *gangsBefore = builder.CreateMul(row, columns);
    Value *column = loops.emplace_back(builder, zero, columns).index;
    Value *x = builder.CreateShl(column, Log2_32(thread.width)), *number = builder.CreateAdd(gangsBefore, column);

    lanes.firstThread = builder.CreateAdd(threadsBefore, x);
    lanes.note(offsetof(Gang, firstThread), lanes.firstThread);
    const auto *fixed = dyn_cast<ConstantInt>(extents[0]);
    if (fixed && fixed->getZExtValue() % thread.width == 0) {
      lanes.enter(ConstantInt::getTrue(lanes.widen(builder.getInt1Ty())));
    } else {
      Value *left = lanes.splat(builder.CreateSub(extents[0], x));
      lanes.enter(builder.CreateICmpSLT(lanes.sequence(zero, 1), left));
    }
    turns.frame = frames;
    if (thread.hasBarriers) {
      // The size is known once the code is. An odd number promises nothing meanwhile.
      frameOffset = builder.Insert(
          BinaryOperator::CreateMul(builder.CreateZExt(number, builder.getInt64Ty()), builder.getInt64(-3)));
      turns.frame = builder.CreatePtrAdd(frames, frameOffset);
    }
    const std::array<Value *, 7> parameters = {target.getArg(0), zero, column, y, z, number, turns.frame};
    for (const auto [parameter, value] : zip_equal(thread.function->args(), parameters))
      lanes.define(&parameter, value);
    return loops;
  }

  void dispatch(BasicBlock *start, BasicBlock *next) {
    turns.place = builder.CreatePtrAdd(turns.frame, builder.getInt64(placeOffset()));
    Value *isFirstRound = builder.CreateIsNull(builder.CreateLoad(builder.getInt64Ty(), site.released));
    Value *place = builder.CreateLoad(builder.getInt32Ty(), turns.place);
    turns.dispatch = builder.CreateSwitch(builder.CreateSelect(isFirstRound, builder.getInt32(0), place), next);
    turns.dispatch->addCase(builder.getInt32(0), start);
    builder.SetInsertPoint(site.end = lanes.newBlock());
    builder.CreateStore(builder.getInt32(-1), turns.place);
    builder.CreateBr(next);
  }

  void repeatWhileAnyWaits(BasicBlock *round) {
    Value *arrived = builder.CreateLoad(builder.getInt64Ty(), site.arrived);
    builder.CreateStore(arrived, site.released);
    BasicBlock *after = lanes.newBlock();
    builder.CreateCondBr(builder.CreateIsNotNull(arrived), round, after);
    builder.SetInsertPoint(after);
  }

  const ThreadFunction &thread;
  const Schedule &schedule;
  Function &target;
  Lanes lanes;
  IRBuilderBase &builder;
  GangSite site;
  Turns turns;
  std::array<Value *, 3> extents = {};
  Value *columns = nullptr;
  Instruction *frameOffset = nullptr;
};

Function *createRunner(Function &source) {
  IRBuilder<> types(source.getContext());
  Function *runner = Function::Create(
      FunctionType::get(types.getVoidTy(), {types.getPtrTy(), types.getInt64Ty(), types.getInt64Ty()}, false),
      GlobalValue::InternalLinkage, source.getName() + ".vector", source.getParent());
  runner->addFnAttrs(AttrBuilder(source.getContext(), source.getAttributes().getFnAttrs()));
  runner->addFnAttr("min-legal-vector-width", "512");
  runner->addFnAttr("prefer-vector-width", "512");
  // As in scalar code, fast math still divides exactly.
  runner->addFnAttr("reciprocal-estimates", "none");
  runner->setSubprogram(source.getSubprogram());
  source.setSubprogram(nullptr);
  return runner;
}

/// How many frames a block may need at once.
std::uint64_t mostGangs(const ThreadFunction &thread, bool onlyWholeRows) {
  if (!thread.hasBarriers) return 1;
  if (!thread.block) return onlyWholeRows ? mostThreads / thread.width : mostThreads;
  const auto [x, y, z] = *thread.block;
  return thread.spansRows ? divideCeil(x * y * z, thread.width) : divideCeil(x, thread.width) * y * z;
}

/// Returns whether the code serves only blocks that have whole rows.
bool build(ThreadFunction &thread, Function *&runner) {
  Passes passes;
  prepare(thread, passes);
  const LoopInfo loops{DominatorTree(*thread.function)};
  const Schedule schedule(thread, loops);
  const auto mayDeadlock = checkMeetings(schedule, loops);

  runner = createRunner(*thread.function);
  BlockRunner writer(thread, schedule, *runner);
  const std::uint64_t bytes = writer.run(mayDeadlock, passes);
  const auto needsStack = [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call && !(call->getCalledFunction() && call->getCalledFunction()->isDeclaration());
  };
  // Callees keep nearly all the stack that they would have in scalar code.
  const std::uint64_t room = any_of(instructions(*runner), needsStack) ? stackBytes / 32 : stackBytes;
  const bool onlyWholeRows = !thread.block && (thread.isWarp || (thread.hasBarriers && mostThreads * bytes > room));
  const std::uint64_t total = mostGangs(thread, onlyWholeRows) * bytes;
  if (total > room) throw NotVectorizable{"its threads need too much stack"};
  writer.frames->setAllocatedType(ArrayType::get(Type::getInt8Ty(runner->getContext()), total));
  passes.run(*runner, PromotePass(), EarlyCSEPass(), SimplifyCFGPass(), ADCEPass());
  return onlyWholeRows;
}

} // namespace

Path vectorize(const ExportedKernel &entry, const KernelPlan &plan, std::uint32_t processorLevel) {
  const TimeTraceScope scope("vectorize");
  ThreadFunction thread = {.function = entry.thread, .processorLevel = processorLevel, .block = plan.block};
  if (!plan.parameters.empty()) thread.argumentBytes = plan.parameters.back().offset + plan.parameters.back().size;
  Function *runner = nullptr;
  Path path = {1, ""};
  try {
    const bool onlyWholeRows = build(thread, runner);
    if (onlyWholeRows && !plan.traits.waits) throw NotVectorizable{"its warps may span rows"};
    setBlockRunner(entry, *runner, /*keepsThreads=*/onlyWholeRows);
    path.lanes = thread.width;
    if (onlyWholeRows) path.scalarReason = "only for blocks of several rows whose length is no multiple of 32";
  } catch (const NotVectorizable &refusal) {
    path.scalarReason = refusal.reason;
    if (runner) runner->eraseFromParent();
  }
  thread.function->eraseFromParent();
  return path;
}

} // namespace gridkiln::cpu
