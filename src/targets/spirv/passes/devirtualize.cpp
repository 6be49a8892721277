#include "targets/spirv/passes/devirtualize.h"

#include "compiler/passes/add_parameter.h"
#include "compiler/passes/flatten_initializers.h"
#include "compiler/passes/rewrite.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::spirv {
namespace {

/// A pointer to a member function keeps a flag in its lowest bit.
constexpr uint64_t addressStep = 16;

struct Callee {
  Function *function;
  ConstantInt *number;
};

bool isInCompilerList(const User *user) {
  if (const auto *variable = dyn_cast<GlobalVariable>(user)) return isCompilerList(*variable);
  return isa<ConstantAggregate>(user) && all_of(user->users(), isInCompilerList);
}

bool isAddressUse(Use &use) {
  const auto *const call = dyn_cast<CallBase>(use.getUser());
  return call ? !call->isCallee(&use) : !isInCompilerList(use.getUser()) && !isa<GlobalIFunc>(use.getUser());
}

/// Only those that the pointer is seen to come from, if all are seen. Nothing for an address of the host, which
/// validation reports.
std::optional<SmallVector<Callee>> calleesOf(CallInst &call, ArrayRef<Callee> candidates) {
  SmallVector<const Value *> origins;
  getUnderlyingObjects(call.getCalledOperand(), origins);
  if (any_of(origins, [](const Value *origin) {
        return Operator::getOpcode(origin) == Instruction::IntToPtr &&
               isa<ConstantInt>(cast<User>(origin)->getOperand(0));
      }))
    return std::nullopt;
  const bool areKnown = all_of(origins, IsaPred<Function>);
  return SmallVector<Callee>(make_filter_range(
      candidates, [&](const Callee &callee) { return !areKnown || is_contained(origins, callee.function); }));
}

void callOneOf(CallInst &call, ArrayRef<Callee> callees) {
  BasicBlock *const before = call.getParent(), *const after = before->splitBasicBlock(&call);
  const auto newBlock = [&] { return BasicBlock::Create(call.getContext(), "", before->getParent(), after); };
  IRBuilder<> builder(&call);
  PHINode *const result = call.getType()->isVoidTy() ? nullptr : builder.CreatePHI(call.getType(), callees.size());
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  SwitchInst *const choice =
      builder.CreateSwitch(builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), newBlock());
  builder.SetInsertPoint(choice->getDefaultDest());
  callLibrary(builder, "gridkiln_throw", builder.getVoidTy(),
              {builder.CreateGlobalString("call through a pointer to no function of its type")});
  builder.CreateUnreachable();
  for (const Callee &callee : callees) {
    builder.SetInsertPoint(newBlock());
    choice->addCase(callee.number, builder.GetInsertBlock());
    auto *const direct = cast<CallInst>(builder.Insert(call.clone()));
    direct->setCalledOperand(callee.function);
    direct->setTailCallKind(CallInst::TCK_None);
    direct->setMetadata(LLVMContext::MD_callees, nullptr);
    builder.CreateBr(after);
    if (result) result->addIncoming(direct, direct->getParent());
  }
  if (result)
    call.replaceAllUsesWith(callees.empty() ? PoisonValue::get(call.getType()) : static_cast<Value *>(result));
  if (result && callees.empty()) result->eraseFromParent();
  call.eraseFromParent();
}

} // namespace

void devirtualize(Module &module) {
  SmallVector<Callee> taken;
  DenseMap<FunctionType *, SmallVector<Callee>> byType;
  for (Function &function : module) {
    function.removeDeadConstantUsers();
    if (none_of(function.uses(), isAddressUse)) continue;
    taken.push_back(
        {&function, ConstantInt::get(Type::getInt64Ty(module.getContext()), addressStep * (taken.size() + 1))});
    byType[function.getFunctionType()].push_back(taken.back());
  }
  for (const auto calls = indirectCalls(module); CallInst *call : reverse(calls))
    if (!isa<GlobalIFunc>(call->getCalledOperand()))
      if (const auto callees = calleesOf(*call, byType[call->getFunctionType()])) callOneOf(*call, *callees);
  for (const auto &[function, number] : taken)
    function->replaceUsesWithIf(ConstantExpr::getIntToPtr(number, function->getType()), isAddressUse);
}

} // namespace gridkiln::spirv
