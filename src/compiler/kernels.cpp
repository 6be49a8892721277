#include "compiler/kernels.h"

#include "compiler/address_spaces.h"
#include "compiler/compilation.h"
#include "compiler/passes/child_kernels.h"
#include "compiler/passes/kernel_state.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <map>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr StringLiteral sourceNameKind = "gridkiln.name";
constexpr StringLiteral typeAttribute = "gridkiln.type";
constexpr StringLiteral integerAttribute = "gridkiln.integer";

/// An attribute of the form "x", "x,y" or "x,y,z"; all zero if it is absent or malformed.
std::array<std::uint32_t, 3> dimensions(const Function &kernel, StringRef attribute) {
  SmallVector<StringRef, 3> parts;
  kernel.getFnAttribute(attribute).getValueAsString().split(parts, ',', 2);
  std::array<std::uint32_t, 3> result = {1, 1, 1};
  for (auto [part, value] : zip(parts, result))
    if (part.trim().getAsInteger(0, value)) return {};
  return result;
}

/// The static shared memory that a kernel can reach.
std::uint64_t sharedBytes(const Function &kernel) {
  std::uint64_t bytes = 0;
  SmallPtrSet<const Constant *, 16> seen = {&kernel};
  SmallVector<const Constant *> pending = {&kernel};
  const auto visitOperands = [&](const User &user) {
    for (const Value *operand : user.operands())
      if (const auto *constant = dyn_cast<Constant>(operand); constant && !isa<ConstantData>(constant))
        if (seen.insert(constant).second) pending.push_back(constant);
  };
  for (std::size_t i = 0; i < pending.size(); ++i) {
    visitOperands(*pending[i]);
    if (const auto *function = dyn_cast<Function>(pending[i]); function && (i == 0 || !isKernel(*function)))
      for (const Instruction &instruction : instructions(*function)) visitOperands(instruction);
    if (const auto *variable = dyn_cast<GlobalVariable>(pending[i]);
        variable && variable->getAddressSpace() == space::shared && !variable->isDeclaration()) {
      const DataLayout &layout = kernel.getDataLayout();
      bytes = alignTo(bytes, layout.getValueOrABITypeAlignment(variable->getAlign(), variable->getValueType())) +
              layout.getTypeAllocSize(variable->getValueType());
    }
  }
  return bytes;
}

/// Removes `llvm.global_ctors`, and returns its functions in the order that they run.
SmallVector<Constant *> takeConstructors(Module &module) {
  GlobalVariable *const list = module.getNamedGlobal("llvm.global_ctors");
  if (!list) return {};
  std::multimap<std::uint64_t, Constant *> entries;
  if (list->hasInitializer())
    for (const Value *entry : list->getInitializer()->operands())
      if (const auto *fields = dyn_cast<ConstantStruct>(entry); fields && !fields->getOperand(1)->isNullValue())
        if (const auto *priority = dyn_cast<ConstantInt>(fields->getOperand(0)))
          entries.emplace(priority->getZExtValue(), fields->getOperand(1));
  list->eraseFromParent();
  return to_vector(make_second_range(entries));
}

} // namespace

bool isKernel(const Function &function) { return function.getCallingConv() == CallingConv::PTX_Kernel; }

SmallVector<Function *> kernelsOf(Module &module) {
  SmallVector<Function *> kernels;
  for (Function &function : module)
    if (isKernel(function) && !function.isDeclaration()) kernels.push_back(&function);
  return kernels;
}

LaunchBounds launchBounds(const Function &kernel) {
  const auto [x, y, z] = dimensions(kernel, "nvvm.maxntid");
  return {.maxThreads = SaturatingMultiply(SaturatingMultiply(x, y), z),
          .exactBlock = dimensions(kernel, "nvvm.reqntid"),
          .minBlocks = dimensions(kernel, "nvvm.minctasm")[0],
          .maxRegisters = dimensions(kernel, "nvvm.maxnreg")[0]};
}

/// Spells out named structs, since a host that fills one needs its fields. A very long spelling is cut short.
static void spellType(Type *type, std::string &text) {
  constexpr std::size_t mostCharacters = 2000;
  if (text.size() > mostCharacters) {
    text += "...";
  } else if (auto *array = dyn_cast<ArrayType>(type)) {
    text += "[" + std::to_string(array->getNumElements()) + " x ";
    spellType(array->getElementType(), text);
    text += "]";
  } else if (auto *record = dyn_cast<StructType>(type)) {
    text += record->isPacked() ? "<{ " : "{ ";
    for (unsigned index = 0; index < record->getNumElements() && !text.ends_with("..."); ++index) {
      if (index != 0) text += ", ";
      spellType(record->getElementType(index), text);
    }
    text += record->isPacked() ? " }>" : " }";
  } else {
    raw_string_ostream(text) << *type;
  }
}

static ParameterKind kindOf(const Type *type) {
  return type->isIntegerTy()         ? ParameterKind::Integer
         : type->isFloatingPointTy() ? ParameterKind::Float
         : type->isPointerTy()       ? ParameterKind::Pointer
                                     : ParameterKind::Aggregate;
}

AttrBuilder rememberType(const Argument &parameter) {
  Type *const type = parameter.hasByValAttr() || parameter.hasByRefAttr() ? parameter.getPointeeInMemoryValueType()
                                                                          : parameter.getType();
  std::string text = parameter.getAttributes().getAttribute(typeAttribute).getValueAsString().str();
  if (text.empty()) spellType(type, text);
  AttrBuilder attributes(parameter.getContext());
  attributes.addAttribute(typeAttribute, text);
  if (type->isIntegerTy()) attributes.addAttribute(integerAttribute);
  return attributes;
}

std::vector<Parameter> parameterLayout(const Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  std::vector<Parameter> parameters;
  std::uint64_t end = 0;
  for (const Argument &argument : kernel.args()) {
    const bool inMemory = argument.hasByValAttr() || argument.hasByRefAttr();
    Type *const type = inMemory ? argument.getPointeeInMemoryValueType() : argument.getType();
    Align alignment = layout.getABITypeAlign(type);
    if (inMemory) alignment = std::max(alignment, argument.getParamAlign().valueOrOne());
    if (const MaybeAlign stated = argument.getParamStackAlign(); stated && !type->isSingleValueType())
      alignment = *stated;
    const std::uint64_t offset = alignTo(end, alignment), size = layout.getTypeAllocSize(type).getKnownMinValue();
    end = offset + size;

    const AttributeSet notes = argument.getAttributes();
    Parameter &parameter =
        parameters.emplace_back(Parameter{.name = argument.getName().str(),
                                          .kind = kindOf(type),
                                          .offset = std::uint32_t(std::min<std::uint64_t>(offset, INT32_MAX)),
                                          .size = std::uint32_t(std::min<std::uint64_t>(size, INT32_MAX)),
                                          .alignment = std::uint32_t(alignment.value())});
    parameter.type = notes.getAttribute(typeAttribute).getValueAsString();
    if (parameter.type.empty()) spellType(type, parameter.type);
    if (notes.hasAttribute(integerAttribute)) parameter.kind = ParameterKind::Integer;
  }
  return parameters;
}

void renameKeepingSourceName(GlobalObject &symbol, const Twine &name) {
  LLVMContext &context = symbol.getContext();
  symbol.setMetadata(sourceNameKind, MDNode::get(context, MDString::get(context, sourceName(symbol))));
  symbol.setName(name);
}

StringRef sourceName(const GlobalObject &symbol) {
  if (const MDNode *note = symbol.getMetadata(sourceNameKind); note && note->getNumOperands() == 1)
    if (const auto *name = dyn_cast_or_null<MDString>(note->getOperand(0))) return name->getString();
  return symbol.getName();
}

void describeModule(Compilation &compilation) {
  Module &module = *compilation.module;
  const bool anyShared =
      any_of(module.globals(), [](auto &global) { return global.getAddressSpace() == space::shared; });
  for (const Function *kernel : kernelsOf(module)) {
    if (isHiddenKernel(*kernel)) continue;
    compilation.artifact.kernels.push_back({.name = sourceName(*kernel).str(),
                                            .symbol = kernel->getName().str(),
                                            .parameters = parameterLayout(*kernel),
                                            .bounds = launchBounds(*kernel),
                                            .sharedBytes = anyShared ? sharedBytes(*kernel) : 0,
                                            .takesState = takesState(*kernel),
                                            .takesSeed = takesSeed(*kernel)});
    if (takesState(*kernel)) compilation.artifact.kernels.back().parameters.pop_back();
  }
  compilation.artifact.launchesKernels = launchesKernels(module);
  for (const GlobalVariable &variable : module.globals())
    if (!variable.isDeclaration() && !variable.hasLocalLinkage() && !variable.hasAppendingLinkage() &&
        variable.getAddressSpace() != space::shared)
      compilation.artifact.globals.push_back({sourceName(variable).str(), variable.getName().str(),
                                              module.getDataLayout().getTypeAllocSize(variable.getValueType())});
}

void createInitializerKernel(Compilation &compilation) {
  Module &module = *compilation.module;
  const SmallVector<Constant *> constructors = takeConstructors(module);
  if (constructors.empty()) return;
  auto *const type = FunctionType::get(Type::getVoidTy(module.getContext()), false);
  Function *const kernel = Function::Create(type, GlobalValue::ExternalLinkage, "__gridkiln_initialize", module);
  kernel->setCallingConv(CallingConv::PTX_Kernel);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", kernel));
  for (Constant *constructor : constructors) builder.CreateCall(type, constructor);
  builder.CreateRetVoid();
  compilation.artifact.initializer = kernel->getName();
}

} // namespace gridkiln::compiler
