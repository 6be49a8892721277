#include "targets/cpu/vector/vectorize.h"

#include "targets/cpu/imports.h"
#include "targets/cpu/passes/counted_loop.h"
#include "targets/cpu/vector/barriers.h"
#include "targets/cpu/vector/control_flow.h"
#include "targets/cpu/vector/hazards.h"
#include "targets/cpu/vector/locality.h"
#include "targets/cpu/vector/prepare.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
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
/// Enough to pay for a pause, and few enough for the cache to keep what neighbouring gangs share.
constexpr unsigned jumpsPerTurn = 8;
/// Barriers and checked accesses add basic blocks, and the back end's time grows with the square of their number.
constexpr unsigned mostBlocks = 4000;

/// Writes a `runBlocks`: loops over the blocks, their rounds of turns and their gangs, around the code of one gang.
class BlockRunner {
public:
  BlockRunner(const ThreadFunction &thread, const Schedule &schedule, GangSite site, Function &target)
      : thread(thread), schedule(schedule), target(target), lanes(thread, schedule.shapes, target),
        builder(lanes.builder), site(std::move(site)) {}

  /// Returns the size of a gang's frame.
  std::uint64_t run(Passes &passes) {
    builder.SetInsertPoint(lanes.newBlock());
    frames = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), stackBytes));
    frames->setAlignment(thread.frameAlignment);
    site.arrived = builder.CreateAlloca(builder.getInt64Ty());
    site.released = builder.CreateAlloca(builder.getInt64Ty());
    site.paused = builder.CreateAlloca(builder.getInt1Ty());
    site.jumpsLeft = builder.CreateAlloca(builder.getInt32Ty());
    roundKind = builder.CreateAlloca(builder.getInt32Ty());
    // The size is known once the code is. In memory, it is safe from the simplification that comes before that.
    frameSize = builder.CreateStore(builder.getInt64(0), builder.CreateAlloca(builder.getInt64Ty()));
    findExtents();
    CountedLoop blocks(builder, target.getArg(1), target.getArg(2));
    callService(builder, "enterBlock", builder.getVoidTy(), {target.getArg(0), blocks.index});
    builder.CreateStore(builder.getInt64(0), site.arrived);
    builder.CreateStore(builder.getInt32(First), roundKind);
    BasicBlock *round = lanes.newBlock();
    site.perBlock = builder.CreateBr(round);
    builder.SetInsertPoint(round);
    builder.CreateStore(builder.getFalse(), site.paused);

    std::vector<CountedLoop> gangs = openGangs();
    BasicBlock *start = lanes.newBlock(), *next = lanes.newBlock();
    site.end = next;
    if (thread.takesTurns)
      dispatch(start, next);
    else
      builder.CreateBr(start);
    builder.SetInsertPoint(next);
    for (CountedLoop &loop : reverse(gangs)) loop.close();
    if (thread.takesTurns) repeatWhileAnyWaits(round);
    blocks.close();
    builder.CreateRetVoid();

    builder.SetInsertPoint(start);
    emitGang(lanes, schedule, site, turns);
    if (!thread.takesTurns) return thread.frameBytes;
    // So that nothing dead is kept. These leave the blocks as they are.
    passes.run(target, InstSimplifyPass(), BDCEPass());
    const std::uint64_t bytes =
        alignTo(splitAtBarriers(turns, placeOffset() + sizeof(std::uint32_t)), thread.frameAlignment);
    frameSize->setOperand(0, builder.getInt64(bytes));
    return bytes;
  }

  AllocaInst *frames = nullptr;

private:
  /// After a pause, only the gangs that paused go on.
  enum RoundKind { First, AfterBarrier, AfterPause };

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
    if (thread.takesTurns) {
      Value *size = builder.CreateLoad(builder.getInt64Ty(), frameSize->getPointerOperand());
      turns.frame = builder.CreatePtrAdd(frames, builder.CreateMul(builder.CreateZExt(number, size->getType()), size));
    }
    const std::array<Value *, 7> parameters = {target.getArg(0), zero, column, y, z, number, turns.frame};
    for (const auto [parameter, value] : zip_equal(thread.function->args(), parameters))
      lanes.define(&parameter, value);
    return loops;
  }

  void dispatch(BasicBlock *start, BasicBlock *next) {
    turns.place = builder.CreatePtrAdd(turns.frame, builder.getInt64(placeOffset()));
    builder.CreateStore(builder.getInt32(jumpsPerTurn), site.jumpsLeft);
    Value *kind = builder.CreateLoad(builder.getInt32Ty(), roundKind);
    Value *isFirstRound = builder.CreateICmpEQ(kind, builder.getInt32(First));
    Value *place = builder.CreateLoad(builder.getInt32Ty(), turns.place);
    if (thread.hasBarriers && site.pauses) {
      Value *isAtBarrier = builder.CreateIsNull(builder.CreateAnd(place, 1));
      Value *stays = builder.CreateAnd(isAtBarrier, builder.CreateICmpEQ(kind, builder.getInt32(AfterPause)));
      place = builder.CreateSelect(stays, builder.getInt32(-1), place);
    }
    turns.dispatch = builder.CreateSwitch(builder.CreateSelect(isFirstRound, builder.getInt32(0), place), next);
    turns.dispatch->addCase(builder.getInt32(0), start);
    builder.SetInsertPoint(site.end = lanes.newBlock());
    builder.CreateStore(builder.getInt32(-1), turns.place);
    builder.CreateBr(next);
  }

  void repeatWhileAnyWaits(BasicBlock *round) {
    Value *arrived = builder.CreateLoad(builder.getInt64Ty(), site.arrived);
    Value *paused = builder.CreateLoad(builder.getInt1Ty(), site.paused);
    builder.CreateStore(arrived, site.released);
    builder.CreateStore(builder.CreateSelect(paused, arrived, builder.getInt64(0)), site.arrived);
    builder.CreateStore(builder.CreateSelect(paused, builder.getInt32(AfterPause), builder.getInt32(AfterBarrier)),
                        roundKind);
    BasicBlock *after = lanes.newBlock();
    builder.CreateCondBr(builder.CreateOr(builder.CreateIsNotNull(arrived), paused), round, after);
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
  Value *columns = nullptr, *roundKind = nullptr;
  StoreInst *frameSize = nullptr;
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
  if (!thread.takesTurns) return 1;
  if (!thread.block) return onlyWholeRows ? mostThreads / thread.width : mostThreads;
  const auto [x, y, z] = *thread.block;
  return thread.spansRows ? divideCeil(x * y * z, thread.width) : divideCeil(x, thread.width) * y * z;
}

/// Returns whether the code serves only blocks that have whole rows.
bool build(ThreadFunction &thread, const KernelTraits &traits, Function *&runner) {
  Passes passes;
  prepare(thread, passes);
  DominatorTree dominators(*thread.function);
  LoopInfo loops(dominators);
  const Schedule schedule(thread, loops);
  GangSite site = {.mayDeadlock = checkMeetings(schedule, loops)};
  const Locality locality = findLocality(thread, schedule, loops, dominators);
  if (locality.walksRows && !traits.waits)
    throw NotVectorizable{"each thread reads a row of its own, which is faster one thread at a time"};

  const bool calls = any_of(instructions(*thread.function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call && !(call->getCalledFunction() && call->getCalledFunction()->isDeclaration());
  });
  site.strideLoops = locality.strideLoops;
  for (const BasicBlock *header : site.strideLoops) site.jumpingBlocks.insert_range(loops.getLoopFor(header)->blocks());
  // To pause, every gang needs a frame of its own, so that must be small.
  constexpr unsigned smallKernel = 1000;
  const bool isSmall = !calls && thread.frameBytes == 0 && thread.function->getInstructionCount() <= smallKernel;
  site.pauses = !site.strideLoops.empty() && (thread.hasBarriers || isSmall);
  thread.takesTurns = thread.hasBarriers || site.pauses;

  runner = createRunner(*thread.function);
  BlockRunner writer(thread, schedule, std::move(site), *runner);
  const std::uint64_t bytes = writer.run(passes);
  if (verifyFunction(*runner)) throw NotVectorizable{"its vector code is invalid, which is a bug in Gridkiln"};
  // Callees keep nearly all the stack that they would have in scalar code.
  const std::uint64_t room = calls ? stackBytes / 32 : stackBytes;
  const bool onlyWholeRows = !thread.block && (thread.isWarp || (thread.takesTurns && mostThreads * bytes > room));
  const std::uint64_t total = mostGangs(thread, onlyWholeRows) * bytes;
  if (total > room) throw NotVectorizable{"its threads need too much stack"};
  writer.frames->setAllocatedType(ArrayType::get(Type::getInt8Ty(runner->getContext()), total));
  passes.run(*runner, PromotePass(), EarlyCSEPass(), SimplifyCFGPass(), ADCEPass());
  if (runner->size() > mostBlocks) throw NotVectorizable{"its vector code is too large"};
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
    const bool onlyWholeRows = build(thread, plan.traits, runner);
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
