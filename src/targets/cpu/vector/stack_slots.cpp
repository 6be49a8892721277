#include "targets/cpu/vector/stack_slots.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::cpu {
namespace {

/// The size of the elements of the stack array that this points into, or 0.
std::uint64_t elementBytesAt(const Value *pointer) {
  const auto *slot = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
  if (!slot) return 0;
  Type *type = slot->getAllocatedType();
  while (type->getNumContainedTypes() != 0) type = type->getContainedType(0);
  const std::uint64_t bytes = slot->getDataLayout().getTypeAllocSize(type);
  return bytes == 8 ? bytes : 0;
}

void expand(MemIntrinsic &call) {
  constexpr std::uint64_t mostPieces = 64;
  const auto *length = dyn_cast<ConstantInt>(call.getLength());
  auto *copy = dyn_cast<MemTransferInst>(&call);
  if (!length || call.isVolatile()) return;
  const Align to = call.getDestAlign().valueOrOne(), from = copy ? copy->getSourceAlign().valueOrOne() : to;
  const std::uint64_t preferred =
      std::max({std::uint64_t{4}, elementBytesAt(call.getRawDest()), copy ? elementBytesAt(copy->getRawSource()) : 0});
  const std::uint64_t bytes = length->getZExtValue(), piece = MinAlign(preferred, bytes);
  if (bytes / piece > mostPieces) return;

  IRBuilder<> builder(&call);
  Type *type = builder.getIntNTy(8 * piece);
  const auto at = [&](Value *base, std::uint64_t offset) {
    return builder.CreatePtrAdd(base, builder.getInt64(offset));
  };
  SmallVector<Value *> values;
  if (copy) {
    for (std::uint64_t offset = 0; offset < bytes; offset += piece)
      values.push_back(
          builder.CreateAlignedLoad(type, at(copy->getRawSource(), offset), commonAlignment(from, offset)));
  } else {
    values.assign(bytes / piece, builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), type),
                                                   builder.getInt(APInt::getSplat(8 * piece, APInt(8, 1)))));
  }
  for (const auto [index, value] : enumerate(values))
    builder.CreateAlignedStore(value, at(call.getRawDest(), index * piece), commonAlignment(to, index * piece));
  call.eraseFromParent();
}

/// Finds the accesses of a slot that is only ever used as an array of elements of one size. Returns that size, or 0.
std::uint64_t findElementAccesses(AllocaInst &slot, SmallVectorImpl<Use *> &accesses) {
  std::uint64_t elementBytes = 0;
  SmallVector<Value *> pointers = {&slot};
  while (!pointers.empty())
    for (Use &use : pointers.pop_back_val()->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user) && user->getType()->isPointerTy()) {
        pointers.push_back(user);
        continue;
      }
      const bool isStoredTo = isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex();
      if (!isa<LoadInst>(user) && !isStoredTo) return 0;
      const std::uint64_t bytes = slot.getDataLayout().getTypeStoreSize(getLoadStoreType(user));
      if (!isPowerOf2_64(bytes) || (elementBytes != 0 && bytes != elementBytes) ||
          std::min(getLoadStoreAlignment(user), slot.getAlign()).value() < bytes)
        return 0;
      elementBytes = bytes;
      accesses.push_back(&use);
    }
  return elementBytes;
}

Value *offsetInSlot(IRBuilderBase &builder, Value *pointer, const DataLayout &layout) {
  Value *offset = builder.getInt64(0);
  for (; !isa<AllocaInst>(pointer); pointer = cast<Instruction>(pointer)->getOperand(0))
    if (auto *address = dyn_cast<GetElementPtrInst>(pointer))
      offset = builder.CreateAdd(emitGEPOffset(&builder, layout, address, /*NoAssumptions=*/true), offset);
  return offset;
}

} // namespace

void expandShortCopies(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isa<MemSetInst, MemTransferInst>(instruction)) expand(cast<MemIntrinsic>(instruction));
}

void placeStackSlots(ThreadFunction &thread) {
  const DataLayout &layout = thread.function->getDataLayout();
  for (Instruction &instruction : make_early_inc_range(thread.function->front())) {
    auto *slot = dyn_cast<AllocaInst>(&instruction);
    if (!slot) continue;
    const std::uint64_t bytes = alignTo(slot->getAllocationSize(layout)->getFixedValue(), slot->getAlign());
    thread.frameAlignment = std::max(thread.frameAlignment, slot->getAlign());
    const std::uint64_t start = alignTo(thread.frameBytes, thread.frameAlignment);
    thread.frameBytes = start + bytes * thread.width;

    IRBuilder<> builder(slot);
    SmallVector<Use *> accesses;
    const std::uint64_t elementBytes = findElementAccesses(*slot, accesses);
    Value *lane = builder.CreateZExt(thread[ThreadFunction::Lane], builder.getInt64Ty());
    Value *own = builder.CreatePtrAdd(builder.CreatePtrAdd(thread[ThreadFunction::Frame], builder.getInt64(start)),
                                      builder.CreateMul(lane, builder.getInt64(elementBytes ? elementBytes : bytes)));
    own = builder.CreateAddrSpaceCast(own, slot->getType());
    if (elementBytes != 0)
      for (Use *access : accesses) {
        auto *user = cast<Instruction>(access->getUser());
        builder.SetInsertPoint(user);
        Value *offset = offsetInSlot(builder, *access, layout);
        access->set(builder.CreatePtrAdd(own, builder.CreateMul(offset, builder.getInt64(thread.width))));
        setLoadStoreAlignment(user, Align(elementBytes));
      }
    slot->replaceAllUsesWith(own);
    slot->eraseFromParent();
  }
}

} // namespace gridkiln::cpu
