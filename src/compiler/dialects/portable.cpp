#include "compiler/dialects/portable.h"

#include "compiler/dialects/math_functions.h"
#include "compiler/dialects/ptx/operation.h"
#include "compiler/passes/kernel_state.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

Constant *identityOf(const Scan &kind, Type *type) {
  const bool isMin = kind.combiner == Combiner::Min, isExtreme = isMin || kind.combiner == Combiner::Max;
  if (type->isFloatingPointTy())
    return isExtreme ? ConstantFP::getInfinity(type, !isMin)
                     : ConstantFP::get(type, kind.combiner == Combiner::Multiply);
  if (isExtreme && kind.isSigned) {
    const unsigned bits = type->getIntegerBitWidth();
    return ConstantInt::get(type, isMin ? APInt::getSignedMaxValue(bits) : APInt::getSignedMinValue(bits));
  }
  if (isMin || kind.combiner == Combiner::And) return Constant::getAllOnesValue(type);
  return ConstantInt::get(type, kind.combiner == Combiner::Multiply);
}

/// The functions that are exact, and so need no library.
Value *callExactMath(IRBuilderBase &builder, StringRef stem, ArrayRef<Value *> arguments) {
  const auto [id, count] = StringSwitch<std::pair<Intrinsic::ID, unsigned>>(stem)
                               .Case("ceil", {Intrinsic::ceil, 1})
                               .Case("copysign", {Intrinsic::copysign, 2})
                               .Case("fabs", {Intrinsic::fabs, 1})
                               .Case("floor", {Intrinsic::floor, 1})
                               .Case("fma", {Intrinsic::fma, 3})
                               .Case("fmax", {Intrinsic::maxnum, 2})
                               .Case("fmin", {Intrinsic::minnum, 2})
                               .Case("mad", {Intrinsic::fmuladd, 3})
                               .Cases({"nearbyint", "rint"}, {Intrinsic::roundeven, 1})
                               .Case("sqrt", {Intrinsic::sqrt, 1})
                               .Case("trunc", {Intrinsic::trunc, 1})
                               .Default({Intrinsic::not_intrinsic, 0});
  if (arguments.size() != count ||
      !all_of(arguments, [&](const Value *argument) { return argument->getType() == arguments[0]->getType(); }))
    return nullptr;
  return builder.CreateIntrinsic(id, {arguments[0]->getType()}, arguments);
}

} // namespace

CallInst *callPure(IRBuilderBase &builder, const Twine &name, Type *result, ArrayRef<Value *> arguments) {
  CallInst *const call = callLibrary(builder, name, result, arguments);
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  call->setOnlyAccessesArgMemory();
  if (none_of(arguments, [](Value *argument) { return argument->getType()->isPointerTy(); }))
    call->setDoesNotAccessMemory();
  return call;
}

CallInst *callCollective(IRBuilderBase &builder, const Twine &name, Type *result, ArrayRef<Value *> arguments) {
  CallInst *const call = callLibrary(builder, name, result, arguments);
  call->setDoesNotThrow();
  call->setConvergent();
  return call;
}

Value *onAxis(IRBuilderBase &builder, StringRef name, Value *axis) {
  return callPure(builder, "gridkiln_" + name, builder.getInt32Ty(), axis);
}

Value *onAxis(IRBuilderBase &builder, StringRef name, unsigned axis) {
  return onAxis(builder, name, builder.getInt32(axis));
}

Value *rankIn(IRBuilderBase &builder, StringRef index, StringRef shape, Type *type) {
  Value *rank = builder.CreateZExt(onAxis(builder, index, 2), type);
  for (const unsigned axis : {1, 0}) {
    rank = builder.CreateMul(rank, builder.CreateZExt(onAxis(builder, shape, axis), type));
    rank = builder.CreateAdd(rank, builder.CreateZExt(onAxis(builder, index, axis), type));
  }
  return rank;
}

Value *volumeOf(IRBuilderBase &builder, StringRef shape, Type *type) {
  Value *product = builder.CreateZExt(onAxis(builder, shape, 2), type);
  for (const unsigned axis : {1, 0})
    product = builder.CreateMul(product, builder.CreateZExt(onAxis(builder, shape, axis), type));
  return product;
}

Value *globalSize(IRBuilderBase &builder, Value *axis) {
  return callPure(builder, "gridkiln_global_size", builder.getInt64Ty(), axis);
}

Value *gridDimensions(IRBuilderBase &builder) {
  Value *count = builder.getInt32(1);
  for (const unsigned axis : {1, 2})
    count =
        builder.CreateSelect(builder.CreateICmpUGT(globalSize(builder, builder.getInt32(axis)), builder.getInt64(1)),
                             builder.getInt32(axis + 1), count);
  return count;
}

Value *laneIndex(IRBuilderBase &builder) { return callPure(builder, "gridkiln_lane_index", builder.getInt32Ty()); }
Value *warpSize(IRBuilderBase &builder) { return callPure(builder, "gridkiln_warp_size", builder.getInt32Ty()); }
Value *warpIndex(IRBuilderBase &builder) { return callPure(builder, "gridkiln_warp_index", builder.getInt32Ty()); }

Value *laneMask(IRBuilderBase &builder, StringRef relation) {
  Value *const own =
      builder.CreateShl(builder.getInt64(1), builder.CreateZExt(laneIndex(builder), builder.getInt64Ty()));
  if (relation == "eq") return own;
  Value *const below = builder.CreateSub(own, builder.getInt64(1));
  Value *const lower = relation == "lt" || relation == "ge" ? below : builder.CreateOr(own, below);
  return relation.starts_with("l") ? lower : builder.CreateNot(lower);
}

Value *activeLanes(IRBuilderBase &builder) {
  return callCollective(builder, "gridkiln_active_lanes", builder.getInt64Ty());
}

Value *firstLane(IRBuilderBase &builder, Value *mask) {
  return builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::cttz, mask, builder.getFalse()),
                             builder.getInt32Ty());
}

Value *ballot(IRBuilderBase &builder, Value *mask, Value *predicate) {
  return callCollective(builder, "gridkiln_ballot", builder.getInt64Ty(),
                        {mask, builder.CreateZExt(predicate, builder.getInt32Ty())});
}

bool canShuffle(Type *type) {
  return type->isPointerTy() || ((type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) && !type->isScalableTy());
}

Value *shuffle(IRBuilderBase &builder, Value *mask, Value *value, Value *lane) {
  const unsigned words = divideCeil(builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(value->getType()), 32);
  const auto shuffleWord = [&](Value *word) {
    return callCollective(builder, "gridkiln_shuffle_u32", builder.getInt32Ty(), {mask, word, lane});
  };
  if (words == 1)
    return ptx::reinterpret(builder, shuffleWord(ptx::reinterpret(builder, value, builder.getInt32Ty())),
                            value->getType());
  Value *bits = ptx::reinterpret(builder, value, FixedVectorType::get(builder.getInt32Ty(), words));
  for (unsigned i = 0; i < words; ++i)
    bits = builder.CreateInsertElement(bits, shuffleWord(builder.CreateExtractElement(bits, i)), i);
  return ptx::reinterpret(builder, bits, value->getType());
}

Value *syncWarp(IRBuilderBase &builder, Value *mask) {
  return callCollective(builder, "gridkiln_sync_warp", builder.getVoidTy(), mask);
}

Value *syncBlock(IRBuilderBase &builder) { return callCollective(builder, "gridkiln_sync_block", builder.getVoidTy()); }

Value *countInBlock(IRBuilderBase &builder, Value *predicate) {
  return callCollective(builder, "gridkiln_sync_block_count", builder.getInt32Ty(),
                        builder.CreateZExt(predicate, builder.getInt32Ty()));
}

std::optional<Combiner> combinerNamed(StringRef name) {
  constexpr std::array<StringRef, 7> names = {"add", "mul", "min", "max", "and", "or", "xor"};
  const auto *const found = find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Combiner>(found - names.begin()));
}

Value *scan(IRBuilderBase &builder, const Scan &kind, Value *mask, Value *value) {
  Type *const type = value->getType();
  const bool isFloat = type->isFloatingPointTy();
  if (!(isFloat ? kind.combiner < Combiner::And : type->isIntegerTy()) || type->getScalarSizeInBits() > 64)
    return nullptr;
  const unsigned bits = type->getScalarSizeInBits() > 32 ? 64 : 32;
  Type *const wide = !isFloat ? builder.getIntNTy(bits) : bits == 32 ? builder.getFloatTy() : builder.getDoubleTy();
  const auto convert = [&](Value *x, Type *to) {
    return isFloat ? builder.CreateFPCast(x, to) : builder.CreateIntCast(x, to, kind.isSigned);
  };
  SmallVector<Value *> arguments = {convert(value, wide), convert(identityOf(kind, type), wide),
                                    builder.getInt32(static_cast<unsigned>(kind.combiner)),
                                    builder.getInt32(static_cast<unsigned>(kind.span))};
  if (mask) arguments.push_back(mask);
  const char *const letter = isFloat ? "f" : kind.isSigned ? "i" : "u";
  return convert(callCollective(builder, Twine("__gridkiln_scan_") + (mask ? "warp_" : "block_") + letter + Twine(bits),
                                wide, arguments),
                 type);
}

Value *isInSpace(IRBuilderBase &builder, StringRef space, Value *pointer) {
  CallInst *const call = callPure(builder, "__gridkiln_is_" + space, builder.getInt1Ty(),
                                  builder.CreateAddrSpaceCast(pointer, builder.getPtrTy()));
  call->setDoesNotAccessMemory();
  return call;
}

Value *exitThread(IRBuilderBase &builder) {
  CallInst *const call = callLibrary(builder, "__gridkiln_exit_thread", builder.getVoidTy(), {});
  call->setDoesNotReturn();
  return call;
}

Value *threadScratch(IRBuilderBase &builder, Scratch part) {
  return builder.CreateInBoundsPtrAdd(callPure(builder, scratchGetter, builder.getPtrTy()),
                                      builder.getInt64(static_cast<unsigned>(part)));
}

Value *callMath(IRBuilderBase &builder, StringRef stem, ArrayRef<Value *> arguments, bool isFast) {
  const auto *const number =
      find_if(arguments, [](Value *argument) { return argument->getType()->isFloatingPointTy(); });
  if (number == arguments.end() || (*number)->getType()->getScalarSizeInBits() > 64) return nullptr;
  if (Value *exact = callExactMath(builder, stem, arguments)) return exact;

  Type *const type = (*number)->getType(), *const working = type->isDoubleTy() ? type : builder.getFloatTy();
  const StringRef signature = mathSignature(stem);
  if (signature.size() != arguments.size() + 1) return nullptr;
  SmallVector<Value *> converted;
  for (const auto [letter, argument] : zip(signature.drop_front(), arguments)) {
    Type *const given = argument->getType();
    if (!(letter == 'x'   ? given == type
          : letter == 'i' ? given->isIntegerTy()
                          : given->isPointerTy() && type == working))
      return nullptr;
    converted.push_back(letter == 'x'   ? builder.CreateFPExt(argument, working)
                        : letter == 'i' ? clampToInt32(builder, argument)
                                        : builder.CreateAddrSpaceCast(argument, builder.getPtrTy()));
  }
  const bool isSingle = working->isFloatTy();
  Type *const result = signature[0] == 'x' ? working : signature[0] == 'i' ? builder.getInt32Ty() : builder.getVoidTy();
  const StringRef prefix = isFast && isSingle && hasFastForm(stem) ? "__nv_fast_" : "__nv_";
  Value *const call = callPure(builder, prefix + stem + (isSingle ? "f" : ""), result, converted);
  return result == working ? builder.CreateFPTrunc(call, type) : call;
}

} // namespace gridkiln::compiler
