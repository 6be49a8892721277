//   %p = phi ptr addrspace(5) [ null, %a ], [ %slot, %b ]         %none = phi i1 [ true, %a ], [ false, %b ]
//   %none = icmp eq ptr addrspace(5) %p, null               ->
//   %x = load i64, ptr addrspace(5) %p                            %x = load i64, ptr addrspace(5) %slot
#include "targets/gcn/passes/fold_stack_null_checks.h"

#include "compiler/address_spaces.h"
#include "compiler/kernels.h"
#include "compiler/passes/accesses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::gcn {
namespace {

constexpr std::size_t maxChoices = 256;

/// In any space: front ends write the stack's null as 0, or as a cast of the generic one.
bool isNull(const Value *pointer) { return isa<ConstantPointerNull>(pointer->stripPointerCasts()); }

Value *checkedPointer(Instruction &instruction) {
  auto *const check = dyn_cast<ICmpInst>(&instruction);
  if (!check || !check->isEquality() || !check->getOperand(0)->getType()->isPointerTy()) return nullptr;
  if (isNull(check->getOperand(1))) return check->getOperand(0);
  return isNull(check->getOperand(0)) ? check->getOperand(1) : nullptr;
}

MutableArrayRef<Use> armsOf(Instruction &choice) {
  return MutableArrayRef(choice.op_begin(), choice.op_end()).drop_front(isa<SelectInst>(choice));
}

/// What a pointer is chosen from.
struct Web {
  SmallSetVector<Instruction *, 4> choices;
  SmallSetVector<AllocaInst *, 2> objects;
  bool hasNull = false;
};

std::optional<Web> webOf(Value *pointer) {
  Web web;
  bool offsetsChoice = false;
  for (SmallVector<Value *> pending = {pointer}; !pending.empty();) {
    Value *const whole = pending.pop_back_val()->stripPointerCasts();
    Value *const base = getUnderlyingObject(whole);
    if (auto *slot = dyn_cast<AllocaInst>(base)) {
      web.objects.insert(slot);
    } else if (isa<ConstantPointerNull, UndefValue>(whole)) {
      web.hasNull = true;
    } else if (isa<PHINode, SelectInst>(base) && web.choices.size() < maxChoices) {
      offsetsChoice |= base != whole;
      if (web.choices.insert(cast<Instruction>(base))) append_range(pending, armsOf(*cast<Instruction>(base)));
    } else {
      return std::nullopt;
    }
  }
  if (web.objects.empty() || (web.hasNull && offsetsChoice)) return std::nullopt;
  return web;
}

class Folder {
public:
  explicit Folder(Function &function) : function(function) {}

  bool run() {
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      Value *const pointer = checkedPointer(instruction);
      const std::optional<Web> web = pointer ? webOf(pointer) : std::nullopt;
      if (!web) continue;
      IRBuilder<> builder(&instruction);
      if (web->hasNull) mirror(*web);
      Value *const none = web->hasNull ? nullness(pointer) : builder.getFalse();
      instruction.replaceAllUsesWith(cast<ICmpInst>(instruction).isTrueWhenEqual() ? none : builder.CreateNot(none));
      instruction.eraseFromParent();
      objects.insert_range(web->objects);
    }
    for (AllocaInst *object : objects) forgetNull(*object);
    return !objects.empty();
  }

private:
  Value *nullness(Value *pointer) const {
    Value *const whole = pointer->stripPointerCasts();
    if (Value *mirrored = mirrors.lookup(whole)) return mirrored;
    return ConstantInt::getBool(function.getContext(), isa<Constant>(whole));
  }

  /// Gives each choice of a pointer a like one of whether it is null.
  void mirror(const Web &web) {
    SmallVector<Instruction *> made;
    for (Instruction *choice : web.choices) {
      if (mirrors.contains(choice)) continue;
      Instruction *const copy = choice->clone();
      copy->mutateType(Type::getInt1Ty(function.getContext()));
      copy->insertBefore(choice->getIterator());
      made.push_back(mirrors[choice] = copy);
    }
    for (Instruction *copy : made)
      for (Use &arm : armsOf(*copy)) arm = nullness(arm);
  }

  /// A pointer that is only read and written through is never null when it is used.
  void forgetNull(AllocaInst &object) const {
    if (!object.isStaticAlloca() || Accesses(object, /*throughCasts=*/true).escapes) return;
    SmallSetVector<Instruction *, 8> derived;
    derived.insert(&object);
    IRBuilder<> builder(object.getNextNode());
    for (std::size_t next = 0; next < derived.size(); ++next) {
      for (User *user : derived[next]->users())
        if (isa<PHINode, SelectInst, AddrSpaceCastInst, GetElementPtrInst>(user))
          derived.insert(cast<Instruction>(user));
      if (!mirrors.contains(derived[next])) continue;
      Value *standIn = nullptr;
      for (Use &arm : armsOf(*derived[next]))
        if (isNull(arm)) arm = standIn ? standIn : standIn = builder.CreateAddrSpaceCast(&object, arm->getType());
    }
  }

  Function &function;
  DenseMap<const Value *, Instruction *> mirrors;
  SmallSetVector<AllocaInst *, 4> objects;
};

bool seesStackAddressZero(Instruction &instruction) {
  if (!isa<ICmpInst, PtrToIntInst>(instruction)) return false;
  Type *const type = instruction.getOperand(0)->getType();
  return type->isPtrOrPtrVectorTy() && type->getPointerAddressSpace() == space::local &&
         (isa<PtrToIntInst>(instruction) || any_of(instruction.operand_values(), [](Value *operand) {
            return isa<Constant>(operand) && cast<Constant>(operand)->isNullValue();
          }));
}

} // namespace

PreservedAnalyses FoldStackNullChecksPass::run(Function &function, FunctionAnalysisManager &analyses) {
  if (!Folder(function).run()) return PreservedAnalyses::all();
  analyses.invalidate(function, PreservedAnalyses::allInSet<CFGAnalyses>());
  FunctionPassManager passes;
  passes.addPass(EarlyCSEPass());
  passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  passes.run(function, analyses);
  return PreservedAnalyses::none();
}

void reserveStackAddressZero(Module &module) {
  const auto anyInstruction = [&](auto test) {
    return any_of(module, [&](Function &f) { return any_of(instructions(f), test); });
  };
  if (!anyInstruction(IsaPred<AllocaInst>) || !anyInstruction(seesStackAddressZero)) return;
  // A frame is laid out in the order of its slots, and a callee's lies after its caller's.
  for (Function *kernel : kernelsOf(module)) {
    IRBuilder<> builder(&kernel->front(), kernel->front().begin());
    builder.CreateStore(builder.getInt32(0), builder.CreateAlloca(builder.getInt32Ty()), /*isVolatile=*/true);
  }
}

} // namespace gridkiln::gcn
