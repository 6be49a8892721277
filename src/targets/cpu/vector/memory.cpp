#include "targets/cpu/vector/memory.h"

#include "compiler/address_spaces.h"
#include "targets/cpu/imports.h"
#include "targets/cpu/vector/meetings.h"
#include "targets/cpu/vector/prepare.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

/// Records of up to this many elements are read whole and then taken apart.
constexpr std::int64_t mostMembers = 4;

std::int64_t sizeOf(Instruction &access) { return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)); }

bool isRecordStride(std::optional<std::int64_t> stride, std::int64_t size) {
  return stride && *stride > 0 && *stride % size == 0 && *stride / size <= mostMembers;
}

/// No other core can touch a block's shared memory.
bool isShared(const Value *pointer) {
  return pointer->getType()->getPointerAddressSpace() == compiler::space::shared ||
         isThreadMember(getUnderlyingObject(pointer, 0), offsetof(Thread, shared));
}

Value *updatePlainly(IRBuilderBase &builder, AtomicRMWInst::BinOp operation, Value *pointer, Value *operand) {
  Value *old = builder.CreateLoad(operand->getType(), pointer);
  builder.CreateStore(buildAtomicRMWValue(operation, builder, old, operand), pointer);
  return old;
}

/// Into the second-level cache, and without any fault.
void prefetch(IRBuilderBase &builder, Value *first, unsigned bytes) {
  constexpr unsigned lineBytes = 64;
  for (unsigned offset = 0; offset < bytes; offset += lineBytes)
    builder.CreateIntrinsic(Intrinsic::prefetch, builder.getPtrTy(),
                            {builder.CreatePtrAdd(first, builder.getInt64(offset)), /*write=*/builder.getInt32(0),
                             /*locality=*/builder.getInt32(2), /*data=*/builder.getInt32(1)});
}

RecurKind reductionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return RecurKind::Add;
  case AtomicRMWInst::And:
    return RecurKind::And;
  case AtomicRMWInst::Or:
    return RecurKind::Or;
  case AtomicRMWInst::Xor:
    return RecurKind::Xor;
  case AtomicRMWInst::Min:
    return RecurKind::SMin;
  case AtomicRMWInst::Max:
    return RecurKind::SMax;
  case AtomicRMWInst::UMin:
    return RecurKind::UMin;
  case AtomicRMWInst::UMax:
    return RecurKind::UMax;
  default:
    return RecurKind::None;
  }
}

} // namespace

MemoryAccesses::MemoryAccesses(Lanes &lanes, BasicBlock &block, unsigned &gathersByHand)
    : lanes(lanes), builder(lanes.builder), gathersByHand(gathersByHand) {
  // A group of loads is made at its first, and one of stores at its last. So a load may join any recent group up to a
  // write, and a store only the access just before it.
  constexpr std::size_t recent = 8;
  std::size_t firstOpen = 0;
  for (Instruction &instruction : block) {
    if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic() ||
        !isPlainElement(getLoadStoreType(&instruction))) {
      if (instruction.mayHaveSideEffects() || instruction.mayReadFromMemory()) firstOpen = groups.size();
      continue;
    }
    const Address address(getLoadStorePointerOperand(&instruction), lanes.shapes, /*splitsIndices=*/true);
    if (!groups.empty() && groups.back().members[0].first->getOpcode() != instruction.getOpcode())
      firstOpen = groups.size();
    std::size_t index =
        std::max(firstOpen, groups.size() - std::min(groups.size(), isa<LoadInst>(instruction) ? recent : 1));
    if (instruction.isVolatile()) index = groups.size();
    while (index < groups.size() && !join(groups[index], instruction, address)) ++index;
    if (index == groups.size()) groups.push_back({address, address.stride(lanes.shapes), {{&instruction, 0}}});
    groupOf[&instruction] = index;
    if (instruction.isVolatile()) firstOpen = groups.size();
  }
}

bool MemoryAccesses::join(Group &group, Instruction &access, const Address &address) {
  const std::int64_t size = sizeOf(access), distance = address.offset - group.address.offset;
  if (!isRecordStride(group.stride, size) || getLoadStoreType(group.members[0].first) != getLoadStoreType(&access) ||
      address.root != group.address.root || address.terms != group.address.terms || distance % size != 0 ||
      !isInt<32>(distance))
    return false;
  for (const std::int64_t other : make_second_range(group.members))
    if (other == distance || std::abs(other - distance) >= *group.stride) return false;
  group.members.emplace_back(&access, distance);
  if (distance < 0) {
    group.address.offset += distance;
    for (std::int64_t &each : make_second_range(group.members)) each -= distance;
  }
  return true;
}

bool MemoryAccesses::emit(Instruction &instruction) {
  // Other gangs run during a barrier, and leave their own notes.
  if (const auto meeting = Meeting::of(instruction); meeting && meeting->isBarrier()) notedForm.reset();
  if (const auto found = groupOf.find(&instruction); found != groupOf.end()) {
    const Group &group = groups[found->second];
    if (&instruction == (isa<LoadInst>(instruction) ? group.members.front() : group.members.back()).first)
      emitGroup(group);
    return true;
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    lanes.define(&instruction, emitAtomic(instruction));
    return true;
  }
  if (!isa<StoreInst, FenceInst>(instruction)) return false;
  if (all_of(instruction.operands(), [&](Value *operand) { return lanes.shapes[operand].isUniform(); })) {
    lanes.noteLanes();
    lanes.copy(instruction, [&](Value *operand) { return lanes.base(operand); });
  } else {
    lanes.runByLane(instruction);
  }
  return true;
}

void MemoryAccesses::noteForm(Gang::Form form, std::int64_t step) {
  const std::int64_t word = step * Gang::formCount + form;
  if (std::exchange(notedForm, word) != word) lanes.note(offsetof(Gang, stepAndForm), builder.getInt32(word));
}

void MemoryAccesses::emitGroup(const Group &group) {
  Instruction &leader = *group.members.front().first;
  builder.SetCurrentDebugLocation(leader.getDebugLoc());
  lanes.noteLanes();
  const auto define = [&](const Values &results) {
    for (const auto [member, result] : zip(group.members, results)) lanes.define(member.first, result);
  };
  if (Value *pointer = getLoadStorePointerOperand(&leader); lanes.shapes[pointer].isUniform()) {
    // The parts of the address may differ between lanes even so.
    const bool isPlain = group.address.root && all_of(group.address.terms, [&](const Address::Term &term) {
                           return lanes.shapes[term.value].isUniform();
                         });
    return define(emitUniform(leader, isPlain ? group.address.emitFirst(lanes).first : lanes.base(pointer)));
  }
  // Before AVX-512, masks apply only to words.
  const std::int64_t size = sizeOf(leader);
  const bool isMasked = size >= 4 || lanes.thread.processorLevel >= 4;
  if (group.stride != 0 &&
      !(isRecordStride(group.stride, size) && (isMasked || group.stride == size * std::ssize(group.members))))
    return define(emitScattered(group, /*isRare=*/false));

  auto [first, holds] = group.address.emitFirst(lanes);
  if (!isMasked && group.stride != 0) holds = builder.CreateAnd(holds, lanes.all(lanes.mask));
  if (group.stride != 0) noteForm(Gang::Strided, *group.stride);
  const auto emitStrided = [&] {
    return group.stride == 0 ? emitUniform(leader, first) : emitContiguous(group, first, isMasked);
  };
  if (holds == builder.getTrue()) return define(emitStrided());

  BasicBlock *fast = lanes.newBlock(), *slow = lanes.newBlock(), *after = lanes.newBlock();
  builder.CreateCondBr(holds, fast, slow, MDBuilder(builder.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(fast);
  Values results = emitStrided();
  builder.CreateBr(after);

  builder.SetInsertPoint(slow);
  const std::optional<std::int64_t> form = notedForm;
  const Values scattered = emitScattered(group, /*isRare=*/true);
  if (form && notedForm != form) lanes.note(offsetof(Gang, stepAndForm), builder.getInt32(*form));
  notedForm = form;
  lanes.noteLanes();
  slow = builder.CreateBr(after)->getParent();

  builder.SetInsertPoint(after);
  for (const auto [result, other] : zip(results, scattered)) {
    PHINode *phi = builder.CreatePHI(result->getType(), 2);
    phi->addIncoming(result, fast);
    phi->addIncoming(other, slow);
    result = phi;
  }
  define(results);
}

MemoryAccesses::Values MemoryAccesses::emitUniform(Instruction &access, Value *pointer) {
  if (auto *store = dyn_cast<StoreInst>(&access)) {
    // The last thread's value stays, as when they run in turn.
    Value *last = builder.CreateXor(
        builder.CreateBinaryIntrinsic(Intrinsic::ctlz, lanes.toBits(lanes.mask), builder.getTrue()), 31);
    builder.CreateAlignedStore(lanes.inLane(store->getValueOperand(), last), pointer, store->getAlign(),
                               store->isVolatile());
    return {};
  }
  Value *value =
      builder.CreateAlignedLoad(access.getType(), pointer, getLoadStoreAlignment(&access), access.isVolatile());
  return {lanes.shapes[&access].isUniform() ? value : lanes.splat(value)};
}

MemoryAccesses::Values MemoryAccesses::emitContiguous(const Group &group, Value *first, bool isMasked) {
  Instruction &leader = *group.members.front().first;
  const unsigned size = sizeOf(leader), count = *group.stride / size, width = lanes.width;
  Type *element = getLoadStoreType(&leader), *whole = FixedVectorType::get(element, count * width);
  Value *mask = lanes.mask;
  isMasked &= group.members.size() != count || mask != ConstantInt::getTrue(mask->getType());
  if (count > 1) {
    SmallVector<int> owners(count * width, width);
    for (const std::int64_t distance : make_second_range(group.members))
      for (unsigned lane = 0; lane < width; ++lane) owners[lane * count + distance / size] = lane;
    mask = builder.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), owners);
  }
  lanes.note(offsetof(Gang, base), first);
  if (lookAhead && !group.address.isLocal(lanes.thread))
    prefetch(builder, builder.CreatePtrAdd(first, lookAhead), size * count * width);

  if (isa<StoreInst>(leader)) {
    Values members(count, PoisonValue::get(lanes.widen(element)));
    for (const auto &[store, distance] : group.members) members[distance / size] = lanes.vector(store->getOperand(0));
    Value *value = count == 1 ? members[0]
                              : builder.CreateShuffleVector(concatenateVectors(builder, members),
                                                            createInterleaveMask(width, count));
    if (isMasked)
      builder.CreateMaskedStore(value, first, Align(1), mask);
    else
      builder.CreateAlignedStore(value, first, Align(1));
    return {};
  }
  // Zeros, since stale denormals in idle lanes would slow the arithmetic.
  Value *value =
      isMasked
          ? static_cast<Value *>(builder.CreateMaskedLoad(whole, first, Align(1), mask, Constant::getNullValue(whole)))
          : builder.CreateAlignedLoad(whole, first, Align(1));
  if (count == 1) return {value};
  Values results;
  for (const std::int64_t distance : make_second_range(group.members))
    results.push_back(builder.CreateShuffleVector(value, createStrideMask(distance / size, count, width)));
  return results;
}

MemoryAccesses::Values MemoryAccesses::emitScattered(const Group &group, bool isRare) {
  Values results;
  const auto [leader, start] = group.members.front();
  for (const auto &[access, distance] : group.members)
    if (isa<StoreInst>(access))
      emitScattered(*access, 0, isRare);
    else // The addresses of later loads are not computed yet.
      results.push_back(emitScattered(*leader, distance - start, isRare));
  return results;
}

/// Makes the access `shift` bytes past its address.
Value *MemoryAccesses::emitScattered(Instruction &access, std::int64_t shift, bool isRare) {
  const bool isLoad = isa<LoadInst>(access),
             hasInstruction = sizeOf(access) >= 4 && (isLoad || lanes.thread.processorLevel >= 4);
  const bool mayBeByHand = isLoad && !isRare && gathersByHand > 0;
  if (!hasInstruction && !mayBeByHand)
    return lanes.runByLane(access, [&](Instruction &own) {
      if (shift != 0) {
        own.setOperand(0, IRBuilder<>(&own).CreatePtrAdd(own.getOperand(0), builder.getInt64(shift)));
        setLoadStoreAlignment(&own, Align(1));
      }
      return &own;
    });

  Address address(getLoadStorePointerOperand(&access), lanes.shapes, /*splitsIndices=*/false);
  address.offset += shift;
  const auto [pointers, base, indices, step] = address.emitAll(lanes);
  const unsigned registerBytes = lanes.thread.processorLevel >= 4 ? 64 : 32;
  const bool fitsOneRegister = std::max<std::int64_t>(sizeOf(access), indices ? 4 : 8) * lanes.width <= registerBytes;
  if (mayBeByHand && (!hasInstruction || !fitsOneRegister || sizeOf(access) == 8))
    return gatherByHand(access.getType(), pointers);

  noteForm(indices ? Gang::Indexed : Gang::Listed, step);
  if (indices) lanes.note(offsetof(Gang, base), base);
  lanes.note(offsetof(Gang, indices), indices ? indices : pointers);
  const Align alignment(sizeOf(access));
  if (!isLoad) return builder.CreateMaskedScatter(lanes.vector(access.getOperand(0)), pointers, alignment, lanes.mask);
  Type *type = lanes.widen(access.getType());
  return builder.CreateMaskedGather(type, pointers, alignment, lanes.mask, Constant::getNullValue(type));
}

Value *MemoryAccesses::gatherByHand(Type *type, Value *pointers) {
  --gathersByHand;
  // An idle lane reads a zero in place of its own address.
  Value *zero = lanes.scratch(0);
  builder.CreateStore(builder.getInt64(0), zero);
  noteForm(Gang::Listed, 0);
  lanes.spill(builder.CreateSelect(lanes.mask, pointers, lanes.splat(zero)),
              threadMember(builder, offsetof(Thread, gang.addresses)));
  Value *result = PoisonValue::get(lanes.widen(type));
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    Value *pointer =
        loadThreadMember(builder, builder.getPtrTy(), offsetof(Thread, gang.addresses) + lane * sizeof(std::uint64_t));
    result = builder.CreateInsertElement(result, builder.CreateAlignedLoad(type, pointer, Align(1)), lane);
  }
  return result;
}

Value *MemoryAccesses::emitAtomic(Instruction &instruction) {
  auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  if (!update) return lanes.runByLane(instruction);
  const bool isPrivate = isShared(update->getPointerOperand());
  if (Value *results = emitCombined(*update, isPrivate)) return results;
  if (!isPrivate) return lanes.runByLane(instruction);
  return lanes.runByLane(instruction, [&](Instruction &own) {
    Value *old = updatePlainly(builder, update->getOperation(), own.getOperand(0), own.getOperand(1));
    own.eraseFromParent();
    return old;
  });
}

/// Integer updates of one address become one update. Returns null for any others.
Value *MemoryAccesses::emitCombined(AtomicRMWInst &update, bool isPrivate) {
  const RecurKind kind = reductionFor(update.getOperation());
  Value *operand = update.getValOperand();
  Type *type = update.getType();
  const bool counts = update.getOperation() == AtomicRMWInst::Add && lanes.shapes[operand].isUniform();
  if (kind == RecurKind::None || !isPlainElement(type) || update.isVolatile() ||
      !lanes.shapes[update.getPointerOperand()].isUniform() || !(counts || update.use_empty()))
    return nullptr;

  const auto countOf = [&](Value *bits) {
    return builder.CreateZExtOrTrunc(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, bits),
                                     bits->getType()->getWithNewType(type));
  };
  Value *bits = lanes.toBits(lanes.mask), *pointer = lanes.base(update.getPointerOperand()), *total = nullptr;
  if (counts) {
    total = builder.CreateMul(countOf(bits), lanes.base(operand));
  } else {
    Value *neutral = lanes.splat(getRecurrenceIdentity(kind, type, {}));
    total = createSimpleReduction(builder, builder.CreateSelect(lanes.mask, lanes.vector(operand), neutral), kind);
  }
  lanes.noteLanes();
  Value *old = isPrivate ? updatePlainly(builder, update.getOperation(), pointer, total)
                         : builder.CreateAtomicRMW(update.getOperation(), pointer, total, update.getAlign(),
                                                   update.getOrdering());
  if (update.use_empty()) return PoisonValue::get(lanes.widen(type));
  Value *one = lanes.splat(builder.getInt32(1));
  Value *lower = builder.CreateSub(builder.CreateShl(one, lanes.sequence(builder.getInt32(0), 1)), one);
  Value *earlier = countOf(builder.CreateAnd(lanes.splat(bits), lower));
  earlier = builder.CreateMul(earlier, lanes.vector(operand));
  return builder.CreateAdd(lanes.splat(old), earlier);
}

} // namespace gridkiln::cpu
