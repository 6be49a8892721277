#include "jit/variables.h"

#include "compiler/address_spaces.h"
#include "compiler/kernels.h"
#include "compiler/passes/add_parameter.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

namespace gridkiln::jit {
namespace {

namespace space = compiler::space;
using llvm::GlobalValue;
using llvm::GlobalVariable;

constexpr llvm::StringLiteral pointerPrefix = "__gridkiln_pointer_";
constexpr llvm::StringLiteral copyPrefix = "__gridkiln_copy_";

bool mayChange(const GlobalVariable &variable) {
  if (variable.isExternallyInitialized()) return true;
  return variable.getAddressSpace() == space::constant ? !variable.hasLocalLinkage() : !variable.isConstant();
}

void readThroughPointer(GlobalVariable &variable) {
  llvm::Module &module = *variable.getParent();
  auto *const pointer = new GlobalVariable(
      module, variable.getType(), /*isConstant=*/false, GlobalValue::ExternalLinkage,
      llvm::Constant::getNullValue(variable.getType()), pointerPrefix + compiler::sourceName(variable), nullptr,
      GlobalValue::NotThreadLocal, space::global, /*isExternallyInitialized=*/true);
  llvm::DenseMap<llvm::Function *, llvm::LoadInst *> addresses;
  for (llvm::Use &use : llvm::make_early_inc_range(variable.uses())) {
    llvm::Function *const function = llvm::cast<llvm::Instruction>(use.getUser())->getFunction();
    llvm::LoadInst *&address = addresses[function];
    if (!address) {
      llvm::IRBuilder<> builder(module.getContext());
      builder.SetInsertPointPastAllocas(function);
      address = builder.CreateLoad(variable.getType(), pointer);
      auto *const alignment = builder.getInt64(variable.getPointerAlignment(module.getDataLayout()).value());
      address->setMetadata(llvm::LLVMContext::MD_align,
                           llvm::MDNode::get(module.getContext(), llvm::ConstantAsMetadata::get(alignment)));
    }
    use.set(address);
  }
  variable.eraseFromParent();
}

} // namespace

void borrowVariables(llvm::Module &module) {
  // The home has run them.
  if (GlobalVariable *constructors = module.getNamedGlobal("llvm.global_ctors")) constructors->eraseFromParent();
  std::vector<llvm::WeakVH> variables;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.isDeclaration() || variable.hasAppendingLinkage() || variable.getAddressSpace() == space::shared)
      continue;
    if (mayChange(variable)) variables.emplace_back(&variable);
    variable.setLinkage(GlobalValue::InternalLinkage);
  }
  llvm::ModuleAnalysisManager unused;
  llvm::GlobalDCEPass().run(module, unused);

  // SPIR-V has no addresses of functions, only numbers that mean nothing to another module.
  const bool mayHoldForeignNumbers =
      module.getTargetTriple().isSPIRV() &&
      (!compiler::indirectCalls(module).empty() ||
       llvm::any_of(module, [](const llvm::Function &f) { return !compiler::isKernel(f) && f.hasAddressTaken(); }));
  for (const llvm::WeakVH &handle : variables) {
    auto *const variable = llvm::cast_or_null<GlobalVariable>(handle);
    if (!variable) continue;
    variable->setLinkage(GlobalValue::ExternalLinkage);
    if (!variable->hasName()) variable->setName("gridkiln.unnamed");
    if (mayHoldForeignNumbers) continue;
    if (variable->getAddressSpace() == space::constant) {
      variable->setName(copyPrefix + compiler::sourceName(*variable).str());
      continue;
    }
    llvm::convertUsersOfConstantsToInstructions(variable);
    if (llvm::all_of(variable->users(), llvm::IsaPred<llvm::Instruction>)) readThroughPointer(*variable);
  }
}

BorrowedVariables::BorrowedVariables(const Module &guest, const std::function<const Module &()> &home) {
  for (const Global &global : guest.globals()) {
    llvm::StringRef name = global.name;
    const bool isPointer = name.consume_front(pointerPrefix), isCopy = !isPointer && name.consume_front(copyPrefix);
    if ((isPointer || isCopy) && std::ranges::count(home().globals(), name.str(), &Global::name) != 0)
      (isPointer ? pointers : constants).emplace_back(guest.global(global.name), home().global(name));
    else if (!isCopy) // Nothing can write a constant that the host cannot find.
      unshared = name;
  }
}

void BorrowedVariables::connect() const {
  if (pointers.empty()) return;
  // The launch's own stream may be capturing a graph.
  const Stream stream(pointers.front().first.device());
  for (const auto &[pointer, variable] : pointers) stream.fill(pointer, variable.data());
  stream.synchronize();
}

} // namespace gridkiln::jit
