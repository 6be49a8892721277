#include "compiler/dialects/renumber_spaces.h"

#include "compiler/address_spaces.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

class Renumberer final : public ValueMapTypeRemapper, public ValueMaterializer {
public:
  Renumberer(Module &module, ArrayRef<unsigned> spaces) : module(module), spaces(spaces) {}

  void run() {
    if (is_contained(spaces, module.getDataLayout().getProgramAddressSpace()))
      module.setDataLayout(module.getDataLayoutStr() + "-P0");
    for (Function *function : to_vector(make_pointer_range(module))) retype(*function);
    const auto variables = to_vector(make_pointer_range(module.globals()));
    const auto aliases = to_vector(make_pointer_range(module.aliases()));
    const auto replacements = map_to_vector(variables, [&](GlobalVariable *variable) { return retype(*variable); });
    const auto newAliases = map_to_vector(aliases, [&](GlobalAlias *alias) { return retype(*alias); });
    for (const auto [old, variable] : zip(variables, replacements))
      if (old->hasInitializer()) variable->replaceInitializer(map(old->getInitializer()));
    for (const auto [old, alias] : zip(aliases, newAliases))
      alias->setAliasee(ConstantExpr::getPointerBitCastOrAddrSpaceCast(map(old->getAliasee()), alias->getType()));
    for (Function &function : module) remap(function);

    values.clear();
    for (GlobalValue *old : obsolete) {
      old->replaceAllUsesWith(PoisonValue::get(old->getType()));
      old->eraseFromParent();
    }
    for (Function &function : make_early_inc_range(module))
      if (const std::optional<Function *> renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
      }
  }

  Type *remapType(Type *type) override {
    if (type->isPointerTy())
      return is_contained(spaces, type->getPointerAddressSpace()) ? PointerType::get(type->getContext(), 0) : type;
    if (type->isTargetExtTy() && type->getTargetExtName().starts_with("spirv."))
      return PointerType::get(type->getContext(), 0);
    if (type->getNumContainedTypes() == 0 || type->isTargetExtTy()) return type;
    if (Type *known = types.lookup(type)) return known;
    const auto parts = map_to_vector(type->subtypes(), [&](Type *part) { return remapType(part); });
    return types[type] = equal(parts, type->subtypes()) ? type : withParts(type, parts);
  }

  /// LLVM's mapper would keep a cast whose two sides have become one type.
  Value *materialize(Value *value) override {
    auto *const cast = dyn_cast<ConstantExpr>(value);
    if (!cast || cast->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
    return ConstantExpr::getPointerBitCastOrAddrSpaceCast(map(cast->getOperand(0)), remapType(cast->getType()));
  }

private:
  static constexpr RemapFlags flags = RemapFlags(RF_NoModuleLevelChanges + RF_IgnoreMissingLocals);

  static Type *withParts(Type *type, ArrayRef<Type *> parts) {
    if (auto *record = dyn_cast<StructType>(type))
      return StructType::get(type->getContext(), parts, record->isPacked());
    if (type->isArrayTy()) return ArrayType::get(parts[0], type->getArrayNumElements());
    if (type->isVectorTy()) return type->getWithNewType(parts[0]);
    return FunctionType::get(parts[0], parts.drop_front(), type->isFunctionVarArg());
  }

  Constant *map(Constant *constant) { return MapValue(constant, values, flags, this, this); }

  unsigned spaceOf(const GlobalValue &symbol) const {
    if (!is_contained(spaces, symbol.getAddressSpace())) return symbol.getAddressSpace();
    return symbol.getValueType()->isFunctionTy() ? space::generic : space::global;
  }

  void replace(GlobalValue &old, GlobalValue &symbol) {
    symbol.takeName(&old);
    values[&old] = ConstantExpr::getPointerBitCastOrAddrSpaceCast(&symbol, remapType(old.getType()));
    obsolete.push_back(&old);
  }

  GlobalVariable *retype(GlobalVariable &old) {
    Type *const type = remapType(old.getValueType());
    if (type == old.getValueType() && spaceOf(old) == old.getAddressSpace()) return &old;
    auto *const variable = new GlobalVariable(module, type, old.isConstant(), old.getLinkage(), nullptr, "", &old,
                                              old.getThreadLocalMode(), spaceOf(old));
    variable->copyAttributesFrom(&old);
    variable->copyMetadata(&old, 0);
    replace(old, *variable);
    return variable;
  }

  GlobalAlias *retype(GlobalAlias &old) {
    if (spaceOf(old) == old.getAddressSpace()) return &old;
    auto *const alias = GlobalAlias::create(remapType(old.getValueType()), spaceOf(old), old.getLinkage(), "", &module);
    replace(old, *alias);
    return alias;
  }

  /// The parameters keep their old types until `remap`, as the code that uses them does.
  void retype(Function &old) {
    AttributeList attributes = old.getAttributes();
    for (const Argument &argument : old.args())
      for (const Attribute attribute : old.getAttributes().getParamAttrs(argument.getArgNo()))
        if (attribute.isTypeAttribute())
          attributes = attributes.replaceAttributeTypeAtIndex(
              old.getContext(), AttributeList::FirstArgIndex + argument.getArgNo(), attribute.getKindAsEnum(),
              remapType(attribute.getValueAsType()));
    old.setAttributes(attributes);
    auto *const type = cast<FunctionType>(remapType(old.getFunctionType()));
    if (type == old.getFunctionType() && spaceOf(old) == old.getAddressSpace()) return;
    Function *const function = Function::Create(type, old.getLinkage(), spaceOf(old));
    module.getFunctionList().insert(old.getIterator(), function);
    function->copyAttributesFrom(&old);
    function->copyMetadata(&old, 0);
    function->splice(function->end(), &old);
    for (auto [before, after] : zip(old.args(), function->args())) {
      after.takeName(&before);
      after.mutateType(before.getType());
      before.replaceAllUsesWith(&after);
    }
    replace(old, *function);
    function->updateAfterNameChange();
  }

  void remap(Function &function) {
    if (function.hasPersonalityFn()) function.setPersonalityFn(map(function.getPersonalityFn()));
    for (Argument &argument : function.args()) argument.mutateType(remapType(argument.getType()));
    ValueMapper mapper(values, flags, this, this);
    for (Instruction &instruction : instructions(function)) {
      mapper.remapInstruction(instruction);
      mapper.remapDbgRecordRange(&module, instruction.getDbgRecordRange());
      // It speaks of the old numbers.
      instruction.setMetadata(LLVMContext::MD_noalias_addrspace, nullptr);
    }
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (isa<AddrSpaceCastInst>(instruction) && instruction.getType() == instruction.getOperand(0)->getType()) {
        instruction.replaceAllUsesWith(instruction.getOperand(0));
        instruction.eraseFromParent();
      }
  }

  Module &module;
  const ArrayRef<unsigned> spaces;
  DenseMap<Type *, Type *> types;
  ValueToValueMapTy values;
  SmallVector<GlobalValue *> obsolete;
};

} // namespace

void makeSpacesGeneric(Module &module, ArrayRef<unsigned> spaces) { Renumberer(module, spaces).run(); }

} // namespace gridkiln::compiler
