#include "compiler/passes/lower_printf.h"

#include "compiler/address_spaces.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/rewrite.h"

using namespace llvm;

namespace gridkiln::compiler {

/// As C passes a value for `...`.
static Value *promote(IRBuilderBase &builder, Value *value, bool isSigned) {
  Type *type = value->getType();
  if (type->isPointerTy()) return builder.CreateAddrSpaceCast(value, builder.getPtrTy());
  if (type->isFloatTy() || type->is16bitFPTy()) return builder.CreateFPExt(value, builder.getDoubleTy());
  if (type->isIntegerTy() && type->getIntegerBitWidth() < 32)
    return builder.CreateIntCast(value, builder.getInt32Ty(), isSigned);
  return value;
}

Value *lowerPrintf(IRBuilderBase &builder, Instruction &instruction) {
  const StringRef name = undefinedCalleeName(instruction);
  if (!isPrintFunction(name)) return nullptr;
  auto &call = cast<CallInst>(instruction);
  if (call.arg_empty() || !(call.getType()->isIntegerTy(32) || call.getType()->isVoidTy())) return nullptr;
  if (Type *first = call.getArgOperand(0)->getType();
      !(name == "putchar" ? first->isIntegerTy(32) : first->isPointerTy()))
    return nullptr;

  SmallVector<Value *> values;
  if (name != "printf")
    values.push_back(
        promote(builder, builder.CreateGlobalString(name == "puts" ? "%s\n" : "%c", "format", space::global), false));
  for (Use &argument : call.args())
    values.push_back(promote(builder, argument, call.paramHasAttr(argument.getOperandNo(), Attribute::SExt)));

  Value *buffer = ConstantPointerNull::get(builder.getPtrTy());
  if (values.size() > 1) {
    SmallVector<Type *> types;
    for (Value *value : drop_begin(values)) types.push_back(value->getType());
    StructType *record = StructType::get(builder.getContext(), types);
    buffer = createStackSlot(builder, record);
    for (auto [index, value] : enumerate(drop_begin(values)))
      builder.CreateStore(value, builder.CreateStructGEP(record, buffer, index));
  }
  Value *result = callLibrary(builder, "vprintf", builder.getInt32Ty(), {values[0], buffer});
  return name == "putchar" ? values[1] : result;
}

bool isPrintFunction(StringRef name) { return name == "printf" || name == "puts" || name == "putchar"; }

} // namespace gridkiln::compiler
