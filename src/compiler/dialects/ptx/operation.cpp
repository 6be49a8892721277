#include "compiler/dialects/ptx/operation.h"

#include "compiler/address_spaces.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gridkiln::compiler::ptx {

std::optional<ValueType> ValueType::named(StringRef name, LLVMContext &context) {
  unsigned width = 0;
  if (name.size() > 1 && StringRef("bsu").contains(name[0]) && !name.drop_front().getAsInteger(10, width))
    return is_contained({8U, 16U, 32U, 64U, 128U}, width)
               ? std::optional(ValueType{name, Type::getIntNTy(context, width)})
               : std::nullopt;
  Type *type = StringSwitch<Type *>(name)
                   .Case("pred", Type::getInt1Ty(context))
                   .Cases({"f16", "f16x2"}, Type::getHalfTy(context))
                   .Cases({"bf16", "bf16x2"}, Type::getBFloatTy(context))
                   .Cases({"f32", "f32x2"}, Type::getFloatTy(context))
                   .Case("f64", Type::getDoubleTy(context))
                   .Cases({"s16x2", "u16x2"}, Type::getInt16Ty(context))
                   .Case("tf32", Type::getInt32Ty(context))
                   .Cases({"e4m3x2", "e5m2x2"}, Type::getInt8Ty(context))
                   .Default(nullptr);
  if (!type) return std::nullopt;
  return ValueType{name, name.ends_with("x2") ? FixedVectorType::get(type, 2) : type};
}

Value *reinterpret(IRBuilderBase &builder, Value *value, Type *type) {
  if (value->getType() == type) return value;
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  value = builder.CreateBitOrPointerCast(value, builder.getIntNTy(layout.getTypeSizeInBits(value->getType())));
  return builder.CreateBitOrPointerCast(
      builder.CreateZExtOrTrunc(value, builder.getIntNTy(layout.getTypeSizeInBits(type))), type);
}

Value *flushDenormal(IRBuilderBase &builder, Value *value) {
  Type *type = value->getType();
  const unsigned width = type->getScalarSizeInBits();
  const APInt infinity = APFloat::getInf(type->getScalarType()->getFltSemantics()).bitcastToAPInt();
  Value *bits = builder.CreateBitCast(value, type->getWithNewType(builder.getIntNTy(width)));
  Value *isTiny = builder.CreateIsNull(builder.CreateAnd(bits, infinity));
  return builder.CreateBitCast(builder.CreateSelect(isTiny, builder.CreateAnd(bits, APInt::getSignMask(width)), bits),
                               type);
}

Operation::Operation(IRBuilderBase &builder, const Machine &machine, StringRef word, ArrayRef<Operand> operands,
                     bool isVolatile)
    : builder(builder), machine(machine), word(word), opcode(word.split('.').first), isVolatile(isVolatile),
      operands(operands) {
  for (const StringRef piece : drop_begin(split(word, '.'))) {
    if (const std::optional<ValueType> named = ValueType::named(piece, builder.getContext()))
      types.push_back(*named);
    else
      modifiers.push_back(piece);
  }
}

bool Operation::take(StringRef modifier) {
  const bool found = has(modifier);
  erase(modifiers, modifier);
  return found;
}

StringRef Operation::takeOneOf(std::initializer_list<StringRef> choices) {
  const auto *found = find_if(choices, [&](StringRef choice) { return take(choice); });
  return found == choices.end() ? "" : *found;
}

void Operation::ignore(std::initializer_list<StringRef> choices) {
  for (const StringRef choice : choices)
    erase_if(modifiers,
             [&](StringRef piece) { return choice.ends_with("::") ? piece.starts_with(choice) : piece == choice; });
}

void Operation::ignoreAll() {
  modifiers.clear();
  usedOperands = operands.size();
}

Rounding Operation::takeRounding() {
  return StringSwitch<Rounding>(takeOneOf({"rn", "rni", "rna", "rz", "rzi", "rm", "rmi", "rp", "rpi"}))
      .Case("rna", Rounding::NearestAway)
      .StartsWith("rz", Rounding::Zero)
      .StartsWith("rm", Rounding::Down)
      .StartsWith("rp", Rounding::Up)
      .Default(Rounding::Nearest);
}

ValueType Operation::type(unsigned index) {
  if (index < types.size()) return types[index];
  refuse();
  return {"b32", builder.getInt32Ty()};
}

const Operand &Operation::operand(unsigned index) {
  static const Operand missing = {.parts = {Place{}}};
  usedOperands = std::max(usedOperands, index + 1);
  if (index >= operands.size()) refuse();
  return index < operands.size() ? operands[index] : missing;
}

bool Operation::isPredicate(unsigned index) {
  const AllocaInst *slot = operand(index).parts[0].slot;
  return slot && slot->getAllocatedType()->isIntegerTy(1);
}

Value *Operation::readPart(unsigned index, unsigned part, Type *type) {
  const Place place = part < partCount(index) ? operand(index).parts[part] : Place{};
  Value *value = place.slot ? builder.CreateLoad(place.slot->getAllocatedType(), place.slot) : place.value;
  if (!value || (place.inverted && !type->isIntegerTy(1))) {
    refuse();
    return Constant::getNullValue(type);
  }
  if (isa<ConstantFP>(value) && (type->isFloatTy() || type->isDoubleTy())) return builder.CreateFPCast(value, type);
  value = reinterpret(builder, value, type);
  return place.inverted ? builder.CreateNot(value) : value;
}

Value *Operation::read(unsigned index, Type *type) {
  const unsigned count = partCount(index);
  const unsigned width = type->getPrimitiveSizeInBits();
  if (operand(index).isAddress || width % count != 0) refuse();
  if (count == 1 || refused) return readPart(index, 0, type);
  Value *whole = PoisonValue::get(FixedVectorType::get(builder.getIntNTy(width / count), count));
  for (unsigned part = 0; part < count; ++part)
    whole = builder.CreateInsertElement(whole, readPart(index, part, whole->getType()->getScalarType()), part);
  return reinterpret(builder, whole, type);
}

Value *Operation::readAddress(unsigned index, bool isShared) {
  Value *base = readPart(index, 0, builder.getInt64Ty());
  Value *address = builder.CreateIntToPtr(base, builder.getPtrTy(isShared ? space::shared : 0));
  for (unsigned part = 1; part < partCount(index); ++part)
    address = builder.CreatePtrAdd(address, readPart(index, part, builder.getInt32Ty()));
  return builder.CreateAddrSpaceCast(address, builder.getPtrTy());
}

void Operation::writePart(unsigned part, Value *value, bool isSigned) {
  if (part >= partCount(0) || operand(0).isAddress || operand(0).parts[part].value) return refuse();
  AllocaInst *slot = operand(0).parts[part].slot;
  if (!slot) return;
  if (isSigned && value->getType()->isIntegerTy()) value = builder.CreateSExtOrTrunc(value, slot->getAllocatedType());
  builder.CreateStore(reinterpret(builder, value, slot->getAllocatedType()), slot);
}

void Operation::write(Value *value, bool isSigned) {
  const unsigned count = partCount(0);
  const unsigned width = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(value->getType());
  if (count == 1) return writePart(0, value, isSigned);
  if (width % count != 0) return refuse();
  Value *parts = reinterpret(builder, value, FixedVectorType::get(builder.getIntNTy(width / count), count));
  for (unsigned part = 0; part < count; ++part) writePart(part, builder.CreateExtractElement(parts, part), isSigned);
}

void Operation::writePair(Value *first, Value *second) {
  writePart(0, first);
  if (partCount(0) > 1) writePart(1, second);
}

} // namespace gridkiln::compiler::ptx
