// `{i8, i128}` has its second field at 16 on NVPTX and at 8 on AMDGPU, and a shared pointer has 4 bytes on one and 8
// on the other. A type whose bytes would lie elsewhere under the new layout is said to move. Wherever such a type
// describes memory it gives way to byte offsets and byte arrays; values in registers keep their types.
#include "compiler/passes/freeze_layout.h"

#include "compiler/kernels.h"
#include "compiler/passes/add_parameter.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

unsigned memberCount(Type *type) {
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Type *memberType(Type *type, unsigned index) { return ExtractValueInst::getIndexedType(type, index); }

uint64_t memberOffset(const DataLayout &layout, Type *type, unsigned index) {
  if (auto *record = dyn_cast<StructType>(type)) return layout.getStructLayout(record)->getElementOffset(index);
  return index * layout.getTypeAllocSize(type->getArrayElementType());
}

class Freezer {
public:
  Freezer(Module &module, const DataLayout &to)
      : module(module), context(module.getContext()), from(module.getDataLayout()), to(to) {}

  void run() {
    for (GlobalVariable &variable : module.globals()) freezeVariable(variable);
    for (GlobalAlias &alias : module.aliases()) alias.setAliasee(freezeAddresses(alias.getAliasee()));
    for (Function &function : make_early_inc_range(module))
      if (isKernel(function) && !function.isDeclaration()) passInMemory(function);
    for (Function &function : module) {
      if (!function.empty()) promotePointerSlots(function);
      function.setAttributes(freezeAttributes(function.getAttributes(), function.arg_size()));
      for (Instruction &instruction : make_early_inc_range(instructions(function))) freezeInstruction(instruction);
    }
  }

private:
  bool moves(Type *type) {
    if (auto known = moving.find(type); known != moving.end()) return known->second;
    bool result = false;
    if (type->isSized() && !type->isScalableTy()) {
      result = from.getTypeAllocSize(type) != to.getTypeAllocSize(type) ||
               (!type->isAggregateType() && from.getTypeStoreSize(type) != to.getTypeStoreSize(type));
      if (type->isArrayTy()) result = result || moves(type->getArrayElementType());
      for (unsigned i = 0; type->isStructTy() && !result && i < memberCount(type); ++i)
        result = moves(memberType(type, i)) || memberOffset(from, type, i) != memberOffset(to, type, i);
    }
    return moving[type] = result;
  }

  bool movesOrRealigns(Type *type) {
    return moves(type) || (type->isSized() && from.getABITypeAlign(type) != to.getABITypeAlign(type));
  }

  Type *bytes(uint64_t count) { return ArrayType::get(Type::getInt8Ty(context), count); }
  Type *frozen(Type *type) { return moves(type) ? bytes(from.getTypeAllocSize(type)) : type; }

  /// The same constant, with its address arithmetic in bytes.
  Constant *freezeAddresses(Constant *constant) {
    if (!isa<ConstantExpr, ConstantAggregate>(constant)) return constant;
    if (Constant *known = frozenConstants.lookup(constant)) return known;
    SmallVector<Constant *> operands;
    for (Value *operand : constant->operands()) operands.push_back(freezeAddresses(cast<Constant>(operand)));

    Constant *result = constant;
    auto *address = dyn_cast<GEPOperator>(constant);
    APInt offset(address ? from.getIndexTypeSizeInBits(address->getType()) : 1, 0);
    if (address && moves(address->getSourceElementType()) && address->accumulateConstantOffset(from, offset))
      result = ConstantExpr::getGetElementPtr(Type::getInt8Ty(context), operands[0], ConstantInt::get(context, offset),
                                              address->getNoWrapFlags());
    else if (equal(operands, constant->operand_values()))
      result = constant;
    else if (auto *expression = dyn_cast<ConstantExpr>(constant))
      result = expression->getWithOperands(operands);
    else if (auto *record = dyn_cast<StructType>(constant->getType()))
      result = ConstantStruct::get(record, operands);
    else if (auto *array = dyn_cast<ArrayType>(constant->getType()))
      result = ConstantArray::get(array, operands);
    else
      result = ConstantVector::get(operands);
    return frozenConstants[constant] = result;
  }

  /// A constant that has, under the new layout, the bytes that this one has under the old.
  Constant *freezeBytes(Constant *constant) {
    Type *type = constant->getType();
    if (!moves(type)) return constant;
    if (isa<UndefValue>(constant)) return UndefValue::get(frozen(type));
    if (constant->isNullValue()) return Constant::getNullValue(frozen(type));
    if (type->isPtrOrPtrVectorTy()) return freezeBytes(ConstantExpr::getPtrToInt(constant, from.getIntPtrType(type)));

    SmallVector<Constant *> pieces;
    uint64_t end = 0;
    const auto padTo = [&](uint64_t offset) {
      if (offset > end) pieces.push_back(Constant::getNullValue(bytes(offset - end)));
    };
    if (type->isAggregateType()) {
      for (unsigned i = 0; i < memberCount(type); ++i) {
        padTo(memberOffset(from, type, i));
        pieces.push_back(freezeBytes(constant->getAggregateElement(i)));
        end = memberOffset(from, type, i) + from.getTypeAllocSize(memberType(type, i));
      }
    } else {
      const uint64_t size = from.getTypeStoreSize(type);
      Constant *bits = ConstantFoldCastOperand(Instruction::BitCast, constant,
                                               IntegerType::get(context, from.getTypeSizeInBits(type)), from);
      const auto *known = dyn_cast_or_null<ConstantInt>(bits);
      const APInt value = known ? known->getValue().zext(size * 8) : APInt(size * 8, 0);
      for (; end < size; ++end) pieces.push_back(ConstantInt::get(context, value.extractBits(8, end * 8)));
    }
    padTo(from.getTypeAllocSize(type));
    return ConstantStruct::getAnon(context, pieces, /*Packed=*/true);
  }

  void freezeVariable(GlobalVariable &variable) {
    if (variable.getName().starts_with("llvm.")) return;
    Type *type = variable.getValueType();
    if (!variable.getAlign() && movesOrRealigns(type))
      variable.setAlignment(variable.isDeclaration() ? from.getABITypeAlign(type) : from.getPreferredAlign(&variable));
    if (variable.hasInitializer()) {
      variable.replaceInitializer(freezeBytes(freezeAddresses(variable.getInitializer())));
    } else if (moves(type)) {
      variable.replaceInitializer(UndefValue::get(frozen(type)));
      variable.setInitializer(nullptr);
    }
  }

  AttributeList freezeAttributes(AttributeList list, unsigned parameterCount) {
    for (unsigned i = 0; i < parameterCount; ++i) {
      if (!list.hasParamAttrs(i)) continue;
      for (const Attribute::AttrKind kind : {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet}) {
        const Attribute attribute = list.getParamAttr(i, kind);
        if (!attribute.isValid() || !movesOrRealigns(attribute.getValueAsType())) continue;
        // Bytes, even if only the alignment differs: a back end may take the greater of the type's and the stated one.
        AttrBuilder changed(context);
        changed.addTypeAttr(kind, bytes(from.getTypeAllocSize(attribute.getValueAsType())));
        changed.addAlignmentAttr(list.getParamAlignment(i).value_or(from.getABITypeAlign(attribute.getValueAsType())));
        list = list.addParamAttributes(context, i, changed);
      }
    }
    return list;
  }

  /// The host lays a kernel's arguments out by their types, so those that would move become `byval`.
  void passInMemory(Function &kernel) {
    for (Argument &parameter : kernel.args())
      if (Type *pointee = parameter.getPointeeInMemoryValueType(); pointee && movesOrRealigns(pointee))
        kernel.addParamAttrs(parameter.getArgNo(), rememberType(parameter));
    SmallVector<Type *> types(kernel.getFunctionType()->params());
    if (none_of(types, [&](Type *type) { return movesOrRealigns(type); })) return;
    AttributeList attributes = kernel.getAttributes();
    for (auto [i, type] : enumerate(types)) {
      if (!movesOrRealigns(type) || kernel.getArg(i)->hasPointeeInMemoryValueAttr()) continue;
      attributes = attributes.removeParamAttributes(context, i)
                       .addParamAttributes(context, i, rememberType(*kernel.getArg(i)).addByValAttr(type));
      type = PointerType::get(context, 0);
    }
    frozenConstants.clear(); // Replacing the kernel destroys the constants that name it.
    changeParameters(kernel, types, attributes, [](IRBuilderBase &builder, Argument &address, Type *type) {
      return builder.CreateLoad(type, &address);
    });
  }

  /// A pointer that stayed in its slot would pass through an integer, and the optimizer would lose sight of it.
  void promotePointerSlots(Function &function) {
    SmallVector<AllocaInst *> slots;
    for (Instruction &instruction : function.getEntryBlock())
      if (auto *slot = dyn_cast<AllocaInst>(&instruction); slot && slot->getAllocatedType()->isPointerTy() &&
                                                           moves(slot->getAllocatedType()) && isAllocaPromotable(slot))
        slots.push_back(slot);
    if (slots.empty()) return;
    DominatorTree dominators(function);
    PromoteMemToReg(slots, dominators);
  }

  Value *loadPiecewise(IRBuilder<> &builder, const LoadInst &original, Type *type, uint64_t offset) {
    if (moves(type) && type->isAggregateType()) {
      Value *whole = PoisonValue::get(type);
      for (unsigned i = 0; i < memberCount(type); ++i)
        whole = builder.CreateInsertValue(
            whole, loadPiecewise(builder, original, memberType(type, i), offset + memberOffset(from, type, i)), i);
      return whole;
    }
    LoadInst *load = builder.CreateAlignedLoad(storedType(type), addressAt(builder, original.getOperand(0), offset),
                                               commonAlignment(original.getAlign(), offset), original.isVolatile());
    load->setAtomic(original.getOrdering(), original.getSyncScopeID());
    return builder.CreateBitOrPointerCast(load, type);
  }

  void storePiecewise(IRBuilder<> &builder, const StoreInst &original, Value *value, uint64_t offset) {
    Type *type = value->getType();
    if (moves(type) && type->isAggregateType()) {
      for (unsigned i = 0; i < memberCount(type); ++i)
        storePiecewise(builder, original, builder.CreateExtractValue(value, i), offset + memberOffset(from, type, i));
      return;
    }
    builder
        .CreateAlignedStore(builder.CreateBitOrPointerCast(value, storedType(type)),
                            addressAt(builder, original.getOperand(1), offset),
                            commonAlignment(original.getAlign(), offset), original.isVolatile())
        ->setAtomic(original.getOrdering(), original.getSyncScopeID());
  }

  /// A pointer that changes its width stays in memory as an integer of the old one.
  Type *storedType(Type *type) { return type->isPtrOrPtrVectorTy() && moves(type) ? from.getIntPtrType(type) : type; }

  static Value *addressAt(IRBuilder<> &builder, Value *base, uint64_t offset) {
    return offset == 0 ? base : builder.CreatePtrAdd(base, builder.getInt64(offset));
  }

  void freezeInstruction(Instruction &instruction) {
    for (Use &operand : instruction.operands())
      if (isa<ConstantExpr, ConstantAggregate>(operand)) operand = freezeAddresses(cast<Constant>(operand));

    Value *replacement = nullptr;
    if (auto *slot = dyn_cast<AllocaInst>(&instruction)) {
      slot->setAllocatedType(frozen(slot->getAllocatedType()));
    } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
      call->setAttributes(freezeAttributes(call->getAttributes(), call->arg_size()));
    } else if (auto *address = dyn_cast<GetElementPtrInst>(&instruction);
               address && moves(address->getSourceElementType())) {
      IRBuilder<> builder(address);
      replacement = builder.CreatePtrAdd(address->getPointerOperand(), emitGEPOffset(&builder, from, address), "",
                                         address->getNoWrapFlags());
    } else if (auto *load = dyn_cast<LoadInst>(&instruction); load && moves(load->getType())) {
      IRBuilder<> builder(load);
      replacement = loadPiecewise(builder, *load, load->getType(), 0);
    } else if (auto *store = dyn_cast<StoreInst>(&instruction); store && moves(store->getValueOperand()->getType())) {
      IRBuilder<> builder(store);
      storePiecewise(builder, *store, store->getValueOperand(), 0);
      store->eraseFromParent();
    }
    if (replacement) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }

  Module &module;
  LLVMContext &context;
  const DataLayout &from;
  const DataLayout &to;
  DenseMap<Type *, bool> moving;
  DenseMap<Constant *, Constant *> frozenConstants;
};

} // namespace

void changeLayout(Module &module, const DataLayout &layout) {
  if (module.getDataLayout() != layout) Freezer(module, layout).run();
  module.setDataLayout(layout);
}

} // namespace gridkiln::compiler
