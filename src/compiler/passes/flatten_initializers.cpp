// An initializer that is not plain is laid out as bytes and addresses:
//
//   { i24 -2, ptr @a, i32 ptrtoint (ptr @b to i32) }   becomes   <{ [8 x i8] c"\FE\FF\FF...", ptr @a, [8 x i8] zero }>
//
// and a constructor, which runs before the module's own, stores the narrowed address at offset 16.
#include "compiler/passes/flatten_initializers.h"

#include "compiler/address_spaces.h"
#include "compiler/passes/expand_vectors.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// Assembly spells out every byte, zeros too.
constexpr uint64_t maxInitializedBytes = 256 << 20;
/// Code generation takes time that grows faster than a block does.
constexpr uint64_t storesPerConstructor = 256;

using Symbols = SmallSetVector<GlobalValue *, 4>;

Symbols symbolsIn(Constant *root) {
  Symbols symbols;
  SmallPtrSet<Constant *, 8> seen;
  for (SmallVector<Constant *> pending = {root}; !pending.empty();) {
    Constant *constant = pending.pop_back_val();
    if (isa<ConstantData>(constant) || !seen.insert(constant).second) continue;
    if (auto *symbol = dyn_cast<GlobalValue>(constant))
      symbols.insert(symbol);
    else
      for (Value *operand : constant->operands()) pending.push_back(cast<Constant>(operand));
  }
  return symbols;
}

bool isPerLaunch(const GlobalValue *symbol) {
  return is_contained({space::shared, space::local}, symbol->getAddressSpace());
}

/// Spells a 64-bit value as a symbol's address, generic or in its own space, plus an offset; or returns null.
Constant *asStaticAddress(Constant *value, const DataLayout &layout) {
  if (layout.getTypeSizeInBits(value->getType()) != 64) return nullptr;
  APInt offset(64, 0);
  Type *pointerType = nullptr;
  while (auto *expression = dyn_cast<ConstantExpr>(value)) {
    value = expression->getOperand(0);
    if (value->getType()->isVectorTy() || layout.getTypeSizeInBits(value->getType()) != 64) return nullptr;
    const unsigned opcode = expression->getOpcode();
    if (auto *element = dyn_cast<GEPOperator>(expression)) {
      if (!element->accumulateConstantOffset(layout, offset)) return nullptr;
    } else if (opcode == Instruction::Add && isa<ConstantInt>(expression->getOperand(1))) {
      offset += expression->getOperand(1)->getUniqueInteger();
    } else if (opcode == Instruction::AddrSpaceCast) {
      if (!pointerType) pointerType = expression->getType();
    } else if (opcode != Instruction::PtrToInt && opcode != Instruction::IntToPtr) {
      return nullptr;
    }
  }
  auto *symbol = dyn_cast<GlobalObject>(value);
  if (!symbol || isPerLaunch(symbol)) return nullptr;
  if (pointerType && pointerType != symbol->getType() && pointerType->getPointerAddressSpace() != space::generic)
    return nullptr;
  Constant *base = pointerType ? ConstantExpr::getPointerBitCastOrAddrSpaceCast(symbol, pointerType) : symbol;
  if (offset.isZero()) return base;
  if (isa<Function>(symbol)) return nullptr;
  return ConstantExpr::getGetElementPtr(Type::getInt8Ty(base->getContext()), base,
                                        ConstantInt::get(base->getContext(), offset));
}

bool isPlain(Constant *value, const DataLayout &layout) {
  Type *type = value->getType();
  if (type->isAggregateType())
    return isa<ConstantData>(value) ||
           all_of(value->operands(), [&](Value *member) { return isPlain(cast<Constant>(member), layout); });
  if (!isa<ConstantData>(value)) return asStaticAddress(value, layout) == value;
  if (type->isIntegerTy()) return !isOddInteger(type) && type->getIntegerBitWidth() <= 64;
  return type->isFloatTy() || type->isDoubleTy() || type->isPointerTy();
}

Constant *undefinedBytes(Type *type, const DataLayout &layout) {
  return UndefValue::get(ArrayType::get(Type::getInt8Ty(type->getContext()), layout.getTypeAllocSize(type)));
}

/// Only a declaration's address matters, but its type is written out all the same.
void declareAsBytes(GlobalVariable &variable) {
  Type *type = variable.getValueType();
  const DataLayout &layout = variable.getDataLayout();
  if (!type->isSized() || type->isTargetExtTy() || isPlain(UndefValue::get(type), layout)) return;
  variable.setAlignment(layout.getPreferredAlign(&variable));
  variable.replaceInitializer(undefinedBytes(type, layout));
  variable.setInitializer(nullptr);
}

struct Piece {
  uint64_t offset;
  Constant *value;
};

/// An initializer taken apart.
class Image {
public:
  /// An address of one of the `unavailable` symbols is left to the constructor.
  Image(Constant *initializer, const Symbols &unavailable, const DataLayout &layout)
      : unavailable(unavailable), layout(layout), context(initializer->getContext()),
        bytes(layout.getTypeAllocSize(initializer->getType())) {
    add(initializer, 0);
  }

  Constant *staticPart() const {
    SmallVector<Constant *> members;
    uint64_t done = 0;
    const auto addBytesUpTo = [&](uint64_t end) {
      if (end > done) members.push_back(ConstantDataArray::get(context, ArrayRef(bytes).slice(done, end - done)));
    };
    for (const Piece &address : addresses) {
      addBytesUpTo(address.offset);
      members.push_back(address.value);
      done = address.offset + 8;
    }
    addBytesUpTo(bytes.size());
    return ConstantStruct::getAnon(context, members, true);
  }

  ArrayRef<Piece> computedPart() const { return computed; }

private:
  void addBits(const APInt &bits, uint64_t bitOffset) {
    const APInt shifted = bits.zext(alignTo(bits.getBitWidth() + bitOffset % 8, 8)) << (bitOffset % 8);
    for (unsigned byte = 0; byte < shifted.getBitWidth() / 8; ++byte)
      bytes[bitOffset / 8 + byte] |= shifted.extractBitsAsZExtValue(8, byte * 8);
  }

  void add(Constant *value, uint64_t bitOffset) {
    if (isa<ConstantExpr>(value)) value = ConstantFoldConstant(value, layout);
    if (value->isNullValue() || isa<UndefValue>(value)) return;
    Type *type = value->getType();
    if (type->isVectorTy() &&
        (isa<ConstantExpr>(value) || (isPackedVector(type) && value->containsConstantExpression())))
      return computed.push_back({bitOffset / 8, value});
    if (auto *data = dyn_cast<ConstantDataSequential>(value))
      return void(std::ranges::copy(data->getRawDataValues(), &bytes[bitOffset / 8]));
    if (type->isVectorTy() || type->isAggregateType()) {
      for (unsigned index = 0; Constant *member = value->getAggregateElement(index); ++index)
        add(member, bitOffset + memberBitOffset(type, index));
      return;
    }
    if (auto *integer = dyn_cast<ConstantInt>(value)) return addBits(integer->getValue(), bitOffset);
    if (auto *floating = dyn_cast<ConstantFP>(value)) return addBits(floating->getValue().bitcastToAPInt(), bitOffset);
    if (Operator::getOpcode(value) == Instruction::IntToPtr)
      if (auto *literal = dyn_cast<ConstantInt>(value->getOperand(0)))
        return addBits(literal->getValue().zextOrTrunc(layout.getTypeSizeInBits(type)), bitOffset);
    if (isNullAddress(value)) return;
    Constant *address = asStaticAddress(value, layout);
    if (address && !unavailable.contains(symbolsIn(address).front()))
      addresses.push_back({bitOffset / 8, address});
    else
      computed.push_back({bitOffset / 8, value});
  }

  /// Clang writes the null pointer of a space as a cast.
  static bool isNullAddress(Constant *value) {
    return Operator::getOpcode(value) == Instruction::AddrSpaceCast && isa<ConstantPointerNull>(value->getOperand(0)) &&
           value->getType()->getPointerAddressSpace() != space::generic;
  }

  uint64_t memberBitOffset(Type *type, uint64_t index) const {
    if (auto *record = dyn_cast<StructType>(type)) return layout.getStructLayout(record)->getElementOffsetInBits(index);
    Type *element = type->getContainedType(0);
    return index * (type->isVectorTy() ? layout.getTypeSizeInBits(element) : layout.getTypeAllocSizeInBits(element));
  }

  const Symbols &unavailable;
  const DataLayout &layout;
  LLVMContext &context;
  std::vector<uint8_t> bytes;
  SmallVector<Piece> addresses;
  SmallVector<Piece> computed;
};

class Flattener {
public:
  Flattener(Module &module, Diagnostics &diagnostics, Initializers form)
      : module(module), diagnostics(diagnostics), onlyBytes(form == Initializers::Bytes), builder(module.getContext()) {
  }

  /// Depth first: a reference to a variable that is still open closes a cycle.
  void visit(GlobalVariable &root) {
    for (enter(&root); !path.empty();) {
      GlobalVariable *variable = path.back().variable;
      if (!path.back().unvisited.empty()) {
        enter(path.back().unvisited.pop_back_val());
        continue;
      }
      flatten(*variable);
      open.pop_back();
      path.pop_back();
    }
  }

private:
  struct Step {
    GlobalVariable *variable;
    Symbols unvisited;
  };

  void enter(GlobalValue *symbol) {
    auto *variable = dyn_cast<GlobalVariable>(symbol);
    if (!variable || !variable->hasInitializer() || !seen.insert(variable).second) return;
    if (variable->getSection() == "llvm.metadata") return;
    open.insert(variable);
    path.push_back({variable, symbolsIn(variable->getInitializer())});
  }

  void flatten(GlobalVariable &variable) {
    const DataLayout &layout = module.getDataLayout();
    Constant *initializer = variable.getInitializer();
    const Symbols symbols = symbolsIn(initializer);
    if (const auto *found = find_if(symbols, isPerLaunch); found != symbols.end())
      return diagnostics.error(variable,
                               "the initializer of '" + readableName(variable.getName()) + "' holds the address of '" +
                                   readableName((*found)->getName()) + "', which is in shared or local memory",
                               "that address exists only while a kernel runs: store it there");
    if (const uint64_t size = layout.getTypeAllocSize(variable.getValueType());
        size > maxInitializedBytes && !initializer->isNullValue() && !isa<UndefValue>(initializer))
      return diagnostics.error(variable,
                               "the initializer of '" + readableName(variable.getName()) + "' takes " + Twine(size) +
                                   " bytes; the limit is " + Twine(maxInitializedBytes),
                               "only a variable that is all zeros can be larger; or pass the data in a buffer");
    const auto isOpen = [&](GlobalValue *symbol) { return open.contains(symbol); };
    if (onlyBytes ? initializer->isNullValue() || isa<UndefValue, ConstantDataSequential>(initializer)
                  : isPlain(initializer, layout) && none_of(symbols, isOpen))
      return;

    variable.setAlignment(layout.getPreferredAlign(&variable));
    if (isa<UndefValue>(initializer))
      return variable.replaceInitializer(undefinedBytes(initializer->getType(), layout));
    const Image image(initializer, onlyBytes ? symbols : open, layout);
    if (!image.computedPart().empty() && variable.getAddressSpace() == space::constant && !onlyBytes)
      return diagnostics.error(variable,
                               "the initializer of '" + readableName(variable.getName()) +
                                   "' has a computed or circular address, which constant memory cannot be given",
                               "put the variable in global memory");
    variable.replaceInitializer(image.staticPart());
    for (const Piece &piece : image.computedPart()) storeAtLoad(variable, piece);
  }

  void storeAtLoad(GlobalVariable &variable, const Piece &piece) {
    if (storeCount++ % storesPerConstructor == 0) {
      Function *constructor = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                               GlobalValue::InternalLinkage, "gridkiln_complete_initializers", module);
      builder.SetInsertPoint(
          ReturnInst::Create(module.getContext(), BasicBlock::Create(module.getContext(), "", constructor)));
      appendToGlobalCtors(module, constructor, 0);
    }
    variable.setConstant(false);
    // Keeps the optimizer from folding the store back.
    variable.setExternallyInitialized(true);
    builder.CreateAlignedStore(piece.value, builder.CreatePtrAdd(&variable, builder.getInt64(piece.offset)),
                               commonAlignment(*variable.getAlign(), piece.offset));
  }

  Module &module;
  Diagnostics &diagnostics;
  const bool onlyBytes;
  IRBuilder<> builder;
  uint64_t storeCount = 0;
  SmallVector<Step, 4> path;
  Symbols open;
  SmallPtrSet<GlobalVariable *, 16> seen;
};

} // namespace

bool isCompilerList(const GlobalObject &symbol) {
  return symbol.getName().starts_with("llvm.") &&
         (symbol.hasAppendingLinkage() || symbol.getSection() == "llvm.metadata");
}

void flattenInitializers(Module &module, Diagnostics &diagnostics, Initializers form) {
  Flattener flattener(module, diagnostics, form);
  // Adding the constructor replaces `llvm.global_ctors`.
  SmallVector<GlobalVariable *> variables;
  for (GlobalVariable &variable : module.globals())
    if (variable.isDeclaration())
      declareAsBytes(variable);
    else if (!isCompilerList(variable))
      variables.push_back(&variable);
  for (GlobalVariable *variable : variables) flattener.visit(*variable);
}

} // namespace gridkiln::compiler
