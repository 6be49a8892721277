#include "targets/cpu/vector/lanes.h"

#include "targets/cpu/imports.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

bool hasMembers(Type *type) { return type->isAggregateType() || type->isVectorTy(); }

unsigned memberCount(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Type *memberType(Type *type, unsigned index) { return type->getContainedType(type->isStructTy() ? index : 0); }

/// Builds a struct, array or vector.
Value *assemble(IRBuilderBase &builder, Type *type, function_ref<Value *(unsigned)> member) {
  Value *whole = PoisonValue::get(type);
  for (unsigned i = 0; i < memberCount(type); ++i)
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, member(i), i)
                               : builder.CreateInsertValue(whole, member(i), i);
  return whole;
}

} // namespace

bool isPlainElement(Type *type) {
  return type->isPointerTy() || ((type->isIntegerTy() || type->isFloatingPointTy()) &&
                                 is_contained({8U, 16U, 32U, 64U}, type->getScalarSizeInBits()));
}

Lanes::Lanes(const ThreadFunction &thread, const Shapes &shapes, Function &target)
    : thread(thread), shapes(shapes), width(thread.width), builder(target.getContext()), target(target) {}

Value *Lanes::base(Value *value) const { return isa<Instruction, Argument>(value) ? values.at(value) : value; }

Value *Lanes::vector(Value *value) {
  const Shape shape = shapes[value];
  if (shape.kind != Shape::Exact) return values.at(value);
  return shape.stride == 0 ? splat(base(value)) : sequence(base(value), shape.stride);
}

Value *Lanes::inLane(Value *value, Value *lane) {
  const Shape shape = shapes[value];
  if (shape.isUniform()) return base(value);
  if (shape.kind != Shape::Exact) return extract(values.at(value), value->getType(), lane);
  Type *type = value->getType()->isPointerTy() ? builder.getInt64Ty() : value->getType();
  Value *offset = builder.CreateMul(builder.CreateZExtOrTrunc(lane, type), ConstantInt::getSigned(type, shape.stride));
  return value->getType()->isPointerTy() ? builder.CreatePtrAdd(base(value), offset)
                                         : builder.CreateAdd(base(value), offset);
}

Type *Lanes::widen(Type *type) const {
  if (!hasMembers(type)) return FixedVectorType::get(type, width);
  if (!type->isStructTy()) return ArrayType::get(widen(memberType(type, 0)), memberCount(type));
  return StructType::get(type->getContext(), map_to_vector(type->subtypes(), [&](Type *part) { return widen(part); }));
}

Value *Lanes::member(Value *scalar, unsigned index) {
  return scalar->getType()->isVectorTy() ? builder.CreateExtractElement(scalar, index)
                                         : builder.CreateExtractValue(scalar, index);
}

Value *Lanes::splat(Value *scalar) {
  if (!hasMembers(scalar->getType())) return builder.CreateVectorSplat(width, scalar);
  return assemble(builder, widen(scalar->getType()), [&](unsigned i) { return splat(member(scalar, i)); });
}

Value *Lanes::extract(Value *vector, Type *type, Value *lane) {
  if (type->isIntegerTy(1))
    return builder.CreateTrunc(builder.CreateLShr(toBits(builder.CreateFreeze(vector)), lane), type);
  if (!hasMembers(type)) return builder.CreateExtractElement(vector, lane);
  return assemble(builder, type, [&](unsigned i) {
    return extract(builder.CreateExtractValue(vector, i), memberType(type, i), lane);
  });
}

Value *Lanes::insert(Value *vector, Value *scalar, Value *lane) {
  return blend(fromBits(builder.CreateShl(builder.getInt32(1), lane)), splat(scalar), vector);
}

Value *Lanes::blend(Value *condition, Value *chosen, Value *other) {
  if (!chosen->getType()->isAggregateType()) return builder.CreateSelect(condition, chosen, other);
  return assemble(builder, chosen->getType(), [&](unsigned i) {
    Value *own = builder.CreateExtractValue(chosen, i);
    return blend(condition, own, builder.CreateExtractValue(other, i));
  });
}

Value *Lanes::sequence(Value *first, std::int64_t stride) {
  const bool isPointer = first->getType()->isPointerTy();
  SmallVector<Constant *, warpSize> offsets;
  for (std::int64_t lane = 0; lane < width; ++lane)
    offsets.push_back(ConstantInt::getSigned(isPointer ? builder.getInt64Ty() : first->getType(), lane * stride));
  Constant *steps = ConstantVector::get(offsets);
  return isPointer ? builder.CreatePtrAdd(first, steps) : builder.CreateAdd(splat(first), steps);
}

Value *Lanes::toBits(Value *lanes) {
  return builder.CreateZExt(builder.CreateBitCast(lanes, builder.getIntNTy(width)), builder.getInt32Ty());
}

Value *Lanes::fromBits(Value *bits) {
  return builder.CreateBitCast(builder.CreateTrunc(bits, builder.getIntNTy(width)), widen(builder.getInt1Ty()));
}

Value *Lanes::any(Value *lanes) {
  return builder.CreateIsNotNull(builder.CreateBitCast(lanes, builder.getIntNTy(width)));
}

Value *Lanes::all(Value *lanes) {
  Type *type = builder.getIntNTy(width);
  return builder.CreateICmpEQ(builder.CreateBitCast(lanes, type), Constant::getAllOnesValue(type));
}

Value *Lanes::firstOf(Value *bits) { return builder.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder.getTrue()); }

Instruction *Lanes::copy(const Instruction &instruction, function_ref<Value *(Value *)> operand) {
  Instruction *result = instruction.clone();
  // What one thread's accesses promise does not hold between lanes.
  result->dropUnknownNonDebugMetadata();
  for (Use &use : result->operands()) use = operand(use);
  if (auto *call = dyn_cast<CallInst>(result)) call->setTailCallKind(CallInst::TCK_None);
  return builder.Insert(result);
}

Value *Lanes::whileAny(Value *bits, Value *initial, function_ref<Turn(Value *, Value *)> body) {
  BasicBlock *before = builder.GetInsertBlock(), *header = newBlock();
  builder.CreateBr(header);
  builder.SetInsertPoint(header);
  PHINode *left = builder.CreatePHI(bits->getType(), 2),
          *soFar = initial ? builder.CreatePHI(initial->getType(), 2) : nullptr;
  const auto [rest, result] = body(left, soFar);
  left->addIncoming(bits, before);
  left->addIncoming(rest, builder.GetInsertBlock());
  if (soFar) {
    soFar->addIncoming(initial, before);
    soFar->addIncoming(result, builder.GetInsertBlock());
  }
  BasicBlock *after = newBlock();
  builder.CreateCondBr(builder.CreateIsNotNull(rest), header, after);
  builder.SetInsertPoint(after);
  return result;
}

void Lanes::setThreadIndex(Value *lane) {
  Value *rest = builder.CreateAdd(firstThread, lane);
  for (std::size_t offset = 0; offset < sizeof(Index3); offset += sizeof(std::uint32_t)) {
    Value *extent = loadThreadMember(builder, builder.getInt32Ty(), offsetof(Thread, blockShape) + offset);
    Value *index = builder.CreateURem(rest, extent);
    builder.CreateStore(index, threadMember(builder, offsetof(Thread, threadIndex) + offset));
    rest = builder.CreateUDiv(rest, extent);
  }
}

Value *Lanes::runByLane(const Instruction &instruction, function_ref<Value *(Instruction &)> finish) {
  // Through memory, since the processor has no quick way to pick a lane from a register.
  SmallDenseMap<Value *, Value *> spilled;
  for (Value *operand :
       make_filter_range(instruction.operands(), [](Value *v) { return isPlainElement(v->getType()); }))
    if (shapes[operand].kind != Shape::Exact && !spilled.contains(operand)) {
      Value *slot = scratch(spilled.size() + 1);
      spill(vector(operand), spilled[operand] = slot);
    }
  Type *type = instruction.getType();
  // A load that nothing uses may stand in for its neighbour.
  const bool hasResult = !instruction.use_empty() || isa<LoadInst>(instruction);
  const bool isSpilled = hasResult && isPlainElement(type);
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;

  Value *initial = hasResult && !isSpilled ? PoisonValue::get(widen(type)) : nullptr;
  Value *results = whileAny(toBits(mask), initial, [&](Value *left, Value *soFar) -> Turn {
    Value *lane = firstOf(left);
    if (instruction.mayReadOrWriteMemory())
      note(offsetof(Gang, lanes), builder.CreateAnd(left, builder.CreateNeg(left)));
    if (call && !(callee && callee->isDeclaration())) setThreadIndex(lane);
    Value *index = builder.CreateZExt(lane, builder.getInt64Ty());
    Instruction *own = copy(instruction, [&](Value *operand) {
      Value *slot = spilled.lookup(operand);
      return slot ? builder.CreateLoad(operand->getType(), builder.CreateGEP(operand->getType(), slot, index))
                  : inLane(operand, lane);
    });
    Value *result = finish ? finish(*own) : own;
    if (isSpilled) builder.CreateStore(result, builder.CreateGEP(type, scratch(0), index));
    Value *rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt32(1)));
    return {rest, soFar ? insert(soFar, result, lane) : nullptr};
  });
  lanesAreNoted = false;
  if (!hasResult) return type->isVoidTy() ? nullptr : PoisonValue::get(widen(type));
  return isSpilled ? builder.CreateAlignedLoad(widen(type), scratch(0), Align(64)) : results;
}

BasicBlock *Lanes::newBlock() { return BasicBlock::Create(target.getContext(), "", &target); }

void Lanes::spill(Value *vector, Value *pointer) {
  // A load from the upper half of a wider store must wait until that has reached the cache.
  constexpr unsigned pieceBytes = 32;
  const unsigned size = target.getDataLayout().getTypeStoreSize(vector->getType()->getScalarType());
  const unsigned count = std::min(width, pieceBytes / size);
  for (unsigned first = 0; first < width; first += count)
    builder.CreateAlignedStore(builder.CreateShuffleVector(vector, createSequentialMask(first, count, 0)),
                               builder.CreatePtrAdd(pointer, builder.getInt64(first * size)), Align(pieceBytes),
                               /*isVolatile=*/true);
}

Value *Lanes::scratch(unsigned number) {
  while (scratchSlots.size() <= number) {
    AllocaInst *slot =
        IRBuilder<>(&target.front(), target.front().begin()).CreateAlloca(ArrayType::get(builder.getInt64Ty(), width));
    slot->setAlignment(Align(64));
    scratchSlots.push_back(slot);
  }
  return scratchSlots[number];
}

void Lanes::enter(Value *activeLanes) {
  mask = activeLanes;
  lanesAreNoted = false;
}

void Lanes::note(std::size_t offset, Value *value) {
  builder.CreateAlignedStore(value, threadMember(builder, offsetof(Thread, gang) + offset),
                             commonAlignment(Align(alignof(Gang)), offset), /*isVolatile=*/true);
}

void Lanes::noteLanes() {
  if (!std::exchange(lanesAreNoted, true)) note(offsetof(Gang, lanes), toBits(mask));
}

void Lanes::faultIfAny(Value *lanes, Cause cause) {
  BasicBlock *failing = newBlock(), *after = newBlock();
  builder.CreateCondBr(any(lanes), failing, after, MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(failing);
  note(offsetof(Gang, lanes), toBits(lanes));
  callService(builder, "fault", builder.getVoidTy(), {target.getArg(0), enumerator(builder, cause)});
  builder.CreateUnreachable();
  builder.SetInsertPoint(after);
}

} // namespace gridkiln::cpu
