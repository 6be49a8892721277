#include "compiler/passes/kernel_parameters.h"

#include "compiler/address_spaces.h"
#include "compiler/kernels.h"
#include "compiler/passes/accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

bool goesInMemory(const Argument &argument) {
  Type *const type = argument.getType();
  return type->isAggregateType() && !argument.getParent()->getDataLayout().getTypeAllocSize(type).isZero();
}

/// Makes each use of `value` read what it needs from `address`. The parameter never changes, so the load can stand at
/// the use, and has that use's location.
void readAtUses(Value &value, Value &address, std::uint64_t offset, Align base) {
  Type *const type = value.getType();
  const Align alignment = commonAlignment(base, offset);
  while (!value.use_empty()) {
    Use &use = *value.use_begin();
    auto *const user = cast<Instruction>(use.getUser());
    const DataLayout &layout = user->getDataLayout();
    IRBuilder<> builder(user);
    if (auto *field = dyn_cast<ExtractValueInst>(user)) {
      SmallVector<Value *> path = {builder.getInt32(0)};
      for (const unsigned index : field->indices()) path.push_back(builder.getInt32(index));
      const std::uint64_t fieldOffset = offset + layout.getIndexedOffsetInType(type, path);
      if (field->getType()->isAggregateType())
        readAtUses(*field, address, fieldOffset, base);
      else
        field->replaceAllUsesWith(builder.CreateAlignedLoad(
            field->getType(), builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &address, fieldOffset),
            commonAlignment(base, fieldOffset)));
      field->eraseFromParent();
      continue;
    }
    if (isa<PHINode>(user)) {
      builder.SetInsertPointPastAllocas(user->getFunction());
      builder.SetCurrentDebugLocation(DebugLoc());
    }
    Value *const source = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &address, offset);
    if (auto *store = dyn_cast<StoreInst>(user); store && store->isSimple()) {
      builder.CreateMemCpy(store->getPointerOperand(), store->getAlign(), source, alignment,
                           layout.getTypeStoreSize(type));
      store->eraseFromParent();
    } else {
      user->replaceUsesOfWith(&value, builder.CreateAlignedLoad(type, source, alignment));
    }
  }
}

void rewriteSignature(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  const std::vector<Parameter> layout = parameterLayout(kernel);
  SmallVector<Type *> types;
  for (const Argument &argument : kernel.args())
    types.push_back(goesInMemory(argument) ? PointerType::get(context, 0) : argument.getType());
  Function *const rewritten = Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                               kernel.getLinkage(), kernel.getAddressSpace());
  kernel.getParent()->getFunctionList().insert(kernel.getIterator(), rewritten);
  rewritten->copyAttributesFrom(&kernel);
  rewritten->copyMetadata(&kernel, 0);
  rewritten->takeName(&kernel);
  rewritten->splice(rewritten->begin(), &kernel);
  for (auto [old, argument, parameter] : zip(kernel.args(), rewritten->args(), layout)) {
    argument.takeName(&old);
    if (!goesInMemory(old)) {
      old.replaceAllUsesWith(&argument);
      continue;
    }
    rewritten->setAttributes(rewritten->getAttributes().removeParamAttributes(context, argument.getArgNo()));
    AttrBuilder attributes(context);
    attributes.addByValAttr(old.getType()).addAlignmentAttr(parameter.alignment);
    argument.addAttrs(attributes.addAttribute(Attribute::ReadOnly).addAttribute(Attribute::NoAlias));
    readAtUses(old, argument, 0, Align(parameter.alignment));
  }
  kernel.replaceAllUsesWith(rewritten);
  kernel.eraseFromParent();
}

/// The address that `write` copies from, and the one that it copies to; null if it is no plain copy.
std::pair<Value *, Value *> copiedBy(Instruction &write) {
  if (auto *copy = dyn_cast<MemTransferInst>(&write); copy && !copy->isVolatile())
    return {copy->getRawSource(), copy->getRawDest()};
  auto *const store = dyn_cast<StoreInst>(&write);
  auto *const load = store && store->isSimple() ? dyn_cast<LoadInst>(store->getValueOperand()) : nullptr;
  if (!load) return {};
  return {load->getPointerOperand(), store->getPointerOperand()};
}

/// Replaces a slot that only ever holds pieces of one constant parameter, each in its own place, with that parameter.
bool forwardCopy(AllocaInst &slot, const SmallPtrSetImpl<const Value *> &constantParameters) {
  const DataLayout &layout = slot.getDataLayout();
  const Accesses accesses(slot);
  if (accesses.escapes || accesses.writes.empty()) return false;
  std::optional<std::pair<Value *, std::int64_t>> origin;
  for (Instruction *write : accesses.writes) {
    const auto [source, destination] = copiedBy(*write);
    std::int64_t from = 0, to = 0;
    if (!source || GetPointerBaseWithConstantOffset(destination, to, layout) != &slot) return false;
    Value *const parameter = GetPointerBaseWithConstantOffset(source, from, layout);
    if (!constantParameters.contains(parameter) || (origin && *origin != std::pair(parameter, from - to))) return false;
    origin = {parameter, from - to};
  }
  auto &parameter = *cast<Argument>(origin->first);
  const std::int64_t offset = origin->second;
  const std::optional<TypeSize> size = slot.getAllocationSize(layout);
  if (!size || offset < 0 || offset + size->getKnownMinValue() > parameter.getPassPointeeByValueCopySize(layout) ||
      slot.getType() != parameter.getType())
    return false;
  const Align alignment = commonAlignment(parameter.getParamAlign().valueOrOne(), offset);
  const bool onlyLoaded = all_of(accesses.reads, [](const Use *use) { return isa<LoadInst>(use->getUser()); });
  if (alignment < slot.getAlign() && !onlyLoaded) return false;

  for (const Use *use : accesses.reads)
    if (auto *load = dyn_cast<LoadInst>(use->getUser())) load->setAlignment(std::min(load->getAlign(), alignment));
  for (Instruction *obsolete : concat<Instruction *const>(accesses.writes, accesses.markers))
    obsolete->eraseFromParent();
  IRBuilder<> builder(&slot);
  builder.SetCurrentDebugLocation(DebugLoc());
  slot.replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &parameter, offset));
  slot.eraseFromParent();
  return true;
}

/// The host can only pass addresses of global memory. Front ends also pass them as integers.
bool isPointerFromHost(const Instruction &instruction, const SmallPtrSetImpl<const Value *> &constantParameters) {
  if (instruction.getType() != PointerType::get(instruction.getContext(), 0)) return false;
  const Value *const loaded = isa<IntToPtrInst>(instruction) ? instruction.getOperand(0) : &instruction;
  const auto *load = dyn_cast<LoadInst>(loaded);
  return load ? constantParameters.contains(getUnderlyingObject(load->getPointerOperand())) : isa<Argument>(loaded);
}

/// The back end loads through the read-only cache from a parameter that is both `noalias` and `readonly`.
void markIfOnlyRead(Argument &parameter) {
  if (!parameter.hasNoAliasAttr() || parameter.onlyReadsMemory() || parameter.hasAttribute(Attribute::WriteOnly))
    return;
  if (const Accesses accesses(parameter, /*throughCasts=*/true); accesses.escapes || !accesses.writes.empty()) return;
  parameter.removeAttr(Attribute::Writable);
  parameter.removeAttr(Attribute::Initializes);
  parameter.addAttr(Attribute::ReadOnly);
}

/// The pair of casts is what address space inference starts from.
void markGlobal(Instruction &pointer) {
  IRBuilder<> builder(pointer.getNextNode());
  builder.SetCurrentDebugLocation(pointer.getDebugLoc());
  Value *const global = builder.CreateAddrSpaceCast(&pointer, builder.getPtrTy(space::global));
  pointer.replaceUsesWithIf(builder.CreateAddrSpaceCast(global, pointer.getType()),
                            [&](Use &use) { return use.getUser() != global; });
}

} // namespace

void passAggregatesInMemory(Module &module) {
  for (Function *kernel : kernelsOf(module))
    if (any_of(kernel->args(), goesInMemory)) rewriteSignature(*kernel);
}

PreservedAnalyses KernelParametersPass::run(Function &function, FunctionAnalysisManager &) {
  if (!isKernel(function)) return PreservedAnalyses::all();
  SmallPtrSet<const Value *, 8> constantParameters;
  for (Argument &argument : function.args()) {
    if (!argument.hasByValAttr()) {
      markIfOnlyRead(argument);
      continue;
    }
    if (const Accesses accesses(argument);
        !argument.onlyReadsMemory() && (accesses.escapes || !accesses.writes.empty()))
      continue;
    argument.addAttr(Attribute::get(function.getContext(), "nvvm.grid_constant"));
    constantParameters.insert(&argument);
  }
  bool changed = false;
  if (!constantParameters.empty()) {
    SmallVector<AllocaInst *> slots;
    for (Instruction &instruction : function.getEntryBlock())
      if (auto *slot = dyn_cast<AllocaInst>(&instruction)) slots.push_back(slot);
    for (AllocaInst *slot : slots) changed |= forwardCopy(*slot, constantParameters);
  }
  for (Instruction &instruction : instructions(function))
    if (isPointerFromHost(instruction, constantParameters)) {
      markGlobal(instruction);
      changed = true;
    }
  return changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

} // namespace gridkiln::compiler
