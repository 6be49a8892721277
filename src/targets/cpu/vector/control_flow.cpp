// Each block has a variable for the lanes that wait there, and each phi one for the values that they brought. Taking an
// edge writes those, and entering a block reads and clears them. They are stack slots at first, and registers in the
// end.
#include "targets/cpu/vector/control_flow.h"

#include "targets/cpu/vector/memory.h"
#include "targets/cpu/vector/operations.h"
#include "targets/cpu/vector/prepare.h"
#include "targets/cpu/vector/warps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

/// A block that is skipped no longer dominates the uses of its values. But then those are skipped too.
void restoreDominance(Function &function, const DominatorTree &dominators) {
  for (Instruction *value : SmallVector<Instruction *>(make_pointer_range(instructions(function)))) {
    SmallVector<Use *> stranded;
    BasicBlock *above = value->getParent();
    for (Use &use : value->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      BasicBlock *block = isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
      if (dominators.dominates(value->getParent(), block)) continue;
      stranded.push_back(&use);
      above = dominators.findNearestCommonDominator(above, block);
    }
    if (stranded.empty()) continue;
    SSAUpdater updater;
    updater.Initialize(value->getType(), "");
    updater.AddAvailableValue(above, PoisonValue::get(value->getType()));
    updater.AddAvailableValue(value->getParent(), value);
    for (Use *use : stranded) updater.RewriteUse(*use);
  }
}

class GangWriter {
  using Step = Schedule::Step;

public:
  GangWriter(Lanes &lanes, const Schedule &schedule, const GangSite &site, Turns &turns)
      : lanes(lanes), builder(lanes.builder), schedule(schedule), site(site), turns(turns),
        function(*builder.GetInsertBlock()->getParent()), allLanes(lanes.mask), places(schedule.steps.size()) {}

  void run() {
    if (schedule.steps.front().fate == Fate::Ends) {
      builder.CreateBr(site.end);
      return;
    }
    const auto runs = [](const Step &step) { return step.fate != Fate::Ends; };
    for (const Step &step : make_filter_range(schedule.steps, runs)) declare(step);
    builder.CreateStore(allLanes, places.front().waiting);
    builder.CreateStore(builder.getInt64(0), lookAhead = newVariable(builder.getInt64Ty()));
    builder.CreateBr(places.front().body);
    for (const Step &step : make_filter_range(schedule.steps, runs)) emit(step);

    DominatorTree dominators(function);
    restoreDominance(function, dominators);
    PromoteMemToReg(variables, dominators);
  }

private:
  struct Place {
    BasicBlock *body = nullptr;
    BasicBlock *test = nullptr; ///< Goes to the body if any lane waits there.
    AllocaInst *waiting = nullptr;
  };

  Place &placeOf(const Step &step) { return places[schedule.indexOf(step.block)]; }
  bool isExact(const Value *value) const { return lanes.shapes[value].kind == Shape::Exact; }
  Value *load(AllocaInst *variable) { return builder.CreateLoad(variable->getAllocatedType(), variable); }

  AllocaInst *newVariable(Type *type) {
    return variables.emplace_back(IRBuilder<>(&function.front(), function.front().begin()).CreateAlloca(type));
  }

  void declare(const Step &step) {
    placeOf(step) = {lanes.newBlock(), nullptr, newVariable(lanes.mask->getType())};
    for (const PHINode &phi : step.block->phis())
      brought[&phi] = newVariable(isExact(&phi) ? phi.getType() : lanes.widen(phi.getType()));
    clear(step);
  }

  void clear(const Step &step) {
    builder.CreateStore(Constant::getNullValue(lanes.mask->getType()), placeOf(step).waiting);
    for (const PHINode &phi : step.block->phis())
      builder.CreateStore(PoisonValue::get(brought[&phi]->getAllocatedType()), brought[&phi]);
  }

  void emit(const Step &step) {
    Place &place = placeOf(step);
    if (place.test) {
      place.test->moveAfter(&function.back());
      builder.SetInsertPoint(place.test);
      emitTest(step);
    }
    place.body->moveAfter(&function.back());
    builder.SetInsertPoint(place.body);
    lanes.enter(step.isWhole() ? allLanes : load(place.waiting));
    for (const PHINode &phi : step.block->phis()) lanes.define(&phi, load(brought[&phi]));
    clear(step);

    MemoryAccesses accesses(lanes, *step.block, step.isInLoop ? gathersInLoops : gathersElsewhere);
    if (site.jumpingBlocks.contains(step.block)) accesses.lookAhead = load(lookAhead);
    for (Instruction &instruction : make_range(step.block->getFirstNonPHIIt(), std::prev(step.block->end()))) {
      builder.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (step.fate != Fate::Faults && isSameForBlock(instruction))
        emitForBlock(instruction);
      else if (!accesses.emit(instruction))
        lanes.define(&instruction, emitValue(instruction, step));
    }
    builder.SetCurrentDebugLocation(step.block->back().getDebugLoc());
    if (auto *branch = dyn_cast<BranchInst>(&step.block->back()))
      emitBranch(*branch, step);
    else if (isa<ReturnInst>(step.block->back()))
      goOn(step.waiting, nullptr);
    else
      builder.CreateUnreachable();
  }

  bool isSameForBlock(const Instruction &instruction) const {
    if (const auto *load = dyn_cast<LoadInst>(&instruction)) {
      const DataLayout &layout = load->getDataLayout();
      std::int64_t offset = 0;
      const Value *base = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout);
      const bool isArgument = isThreadMember(base, offsetof(Thread, arguments)) && offset >= 0 &&
                              offset + layout.getTypeStoreSize(load->getType()) <= lanes.thread.argumentBytes;
      if (!load->isSimple() || (!isArgument && base != lanes.thread[ThreadFunction::Thread])) return false;
    } else if (instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction)) {
      return false;
    }
    return all_of(instruction.operand_values(), [&](const Value *operand) {
      return isa<Constant>(operand) || operand == lanes.thread[ThreadFunction::Thread] ||
             sameForBlock.contains(operand);
    });
  }

  void emitForBlock(Instruction &instruction) {
    const IRBuilderBase::InsertPointGuard guard(builder);
    builder.SetInsertPoint(site.perBlock);
    Instruction *copy = lanes.copy(instruction, [&](Value *operand) { return lanes.base(operand); });
    copy->dropUBImplyingAttrsAndMetadata();
    lanes.define(&instruction, copy);
    sameForBlock.insert(&instruction);
  }

  Value *emitValue(Instruction &instruction, const Step &step) {
    if (asksForActiveLanes(instruction)) return lanes.toBits(lanes.mask);
    const std::optional<Meeting> meeting = Meeting::of(instruction);
    if (!meeting) {
      const bool hasBase = !instruction.getType()->isVoidTy() && isExact(&instruction);
      return hasBase ? emitBase(lanes, instruction) : emitVector(lanes, instruction);
    }
    if (meeting->isBarrier()) return emitBarrier(*meeting);
    Value *heldUp = nullptr;
    if (site.mayDeadlock.contains(&instruction)) {
      heldUp = builder.getInt32(0);
      for (const unsigned index : step.waiting.set_bits())
        heldUp = builder.CreateOr(lanes.toBits(load(places[index].waiting)), heldUp);
    }
    return emitWarpOperation(lanes, *meeting, heldUp);
  }

  Value *emitBarrier(const Meeting &meeting) {
    Type *wide = builder.getInt64Ty();
    const auto count = [&](Value *bits) {
      return builder.CreateZExt(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, bits), wide);
    };
    Value *own = builder.CreateShl(count(lanes.toBits(lanes.mask)), 32);
    own = builder.CreateOr(own, count(emitBallot(lanes, meeting)));
    builder.CreateStore(builder.CreateAdd(builder.CreateLoad(wide, site.arrived), own), site.arrived);
    endTurn(turns.barriers);
    lanes.enter(lanes.mask);
    return builder.CreateLoad(wide, site.released);
  }

  void endTurn(SmallVectorImpl<BasicBlock *> &stops) {
    for (BasicBlock *block : {stops.emplace_back(lanes.newBlock()), lanes.newBlock()}) {
      builder.CreateBr(block);
      builder.SetInsertPoint(block);
    }
  }

  void goInto(const Step &step) {
    BasicBlock *body = placeOf(step).body;
    if (!body->empty() && site.strideLoops.contains(step.block)) {
      // Each jump starts another stream, and the processor follows only a few. Later blocks go on with all of them.
      constexpr unsigned pageBytes = 4096;
      builder.CreateStore(builder.getInt64(pageBytes), lookAhead);
      if (site.pauses) pauseIfDue(body);
    }
    builder.CreateBr(body);
  }

  void pauseIfDue(BasicBlock *otherwise) {
    Value *left = builder.CreateSub(builder.CreateLoad(builder.getInt32Ty(), site.jumpsLeft), builder.getInt32(1));
    builder.CreateStore(left, site.jumpsLeft);
    BasicBlock *pause = lanes.newBlock();
    builder.CreateCondBr(builder.CreateIsNull(left), pause, otherwise);
    builder.SetInsertPoint(pause);
    builder.CreateStore(builder.getTrue(), site.paused);
    endTurn(turns.pauses);
  }

  void emitBranch(BranchInst &branch, const Step &step) {
    if (branch.isUnconditional()) return follow(step, branch.getSuccessor(0), lanes.mask);
    const std::array ways = {branch.getSuccessor(0), branch.getSuccessor(1)};
    std::array masks = {lanes.mask, lanes.mask};
    Value *condition = nullptr;
    if (lanes.shapes[branch.getCondition()].isUniform()) {
      condition = lanes.base(branch.getCondition());
    } else {
      Value *taking = lanes.where(lanes.vector(branch.getCondition()));
      masks = {taking, builder.CreateXor(lanes.mask, taking)};
      if (schedule.splits(branch)) {
        for (const auto [way, mask] : zip(ways, masks)) send(step, way, mask);
        return goOn(schedule.waitingAfter(step, ways), nullptr);
      }
      const bool faultsIfTrue = schedule[ways[0]].fate == Fate::Faults;
      condition = faultsIfTrue ? lanes.any(masks[0]) : builder.CreateNot(lanes.any(masks[1]));
      masks[faultsIfTrue] = lanes.mask;
    }
    const std::array edges = {lanes.newBlock(), lanes.newBlock()};
    builder.CreateCondBr(condition, edges[0], edges[1], branch.getMetadata(LLVMContext::MD_prof));
    for (const auto [edge, way, mask] : zip(edges, ways, masks)) {
      builder.SetInsertPoint(edge);
      follow(step, way, mask);
    }
  }

  /// For an edge that some lanes are known to take.
  void follow(const Step &from, BasicBlock *target, Value *mask) {
    send(from, target, mask);
    if (schedule[target].fate == Fate::Faults)
      builder.CreateBr(placeOf(schedule[target]).body);
    else
      goOn(schedule.waitingAfter(from, target), target);
  }

  void send(const Step &from, BasicBlock *target, Value *mask) {
    const Step &to = schedule[target];
    if (to.fate == Fate::Ends) return;
    const bool joins = from.waiting.test(schedule.indexOf(target));
    for (PHINode &phi : target->phis()) {
      Value *value = phi.getIncomingValueForBlock(from.block);
      value = isExact(&phi) ? lanes.base(value) : lanes.vector(value);
      builder.CreateStore(joins ? lanes.blend(mask, value, load(brought[&phi])) : value, brought[&phi]);
    }
    AllocaInst *waiting = placeOf(to).waiting;
    builder.CreateStore(joins ? builder.CreateOr(load(waiting), mask) : mask, waiting);
  }

  /// Goes to the first of the steps that has any lanes. `occupied` is known to have some.
  void goOn(const BitVector &waiting, const BasicBlock *occupied) {
    const int first = waiting.find_first();
    if (first < 0) return void(builder.CreateBr(site.end));
    const Step &next = schedule.steps[first];
    Place &place = places[first];
    if (next.block == occupied || next.isWhole()) return goInto(next);
    // The end of a loop, whose header is written already.
    if (!place.body->empty()) return emitTest(next);
    if (!place.test) place.test = lanes.newBlock();
    builder.CreateBr(place.test);
  }

  void emitTest(const Step &step) {
    BasicBlock *enter = lanes.newBlock(), *skip = lanes.newBlock();
    builder.CreateCondBr(lanes.any(load(placeOf(step).waiting)), enter, skip);
    builder.SetInsertPoint(enter);
    goInto(step);
    builder.SetInsertPoint(skip);
    clear(step);
    goOn(step.waiting, nullptr);
  }

  Lanes &lanes;
  IRBuilderBase &builder;
  const Schedule &schedule;
  const GangSite &site;
  Turns &turns;
  Function &function;
  Value *const allLanes;
  AllocaInst *lookAhead = nullptr;
  std::vector<Place> places;
  unsigned gathersInLoops = 8, gathersElsewhere = 2;
  DenseMap<const PHINode *, AllocaInst *> brought;
  SmallVector<AllocaInst *> variables;
  SmallPtrSet<const Value *, 32> sameForBlock;
};

} // namespace

void emitGang(Lanes &lanes, const Schedule &schedule, const GangSite &site, Turns &turns) {
  GangWriter(lanes, schedule, site, turns).run();
}

} // namespace gridkiln::cpu
