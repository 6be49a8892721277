#include "targets/bpf/helpers.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace gridkiln::bpf {
namespace {

constexpr StringLiteral prefix = "bpf.helper.";
constexpr std::uint64_t lastHelper = 1000;

/// Zero for any other name.
std::uint64_t numberOf(StringRef name) {
  std::uint64_t number = 0;
  return name.consume_front(prefix) && !name.getAsInteger(10, number) && number <= lastHelper ? number : 0;
}

} // namespace

bool isHelperName(StringRef name) { return numberOf(name) != 0; }

void nameHelpers(Module &module) {
  using namespace PatternMatch;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      auto *const call = dyn_cast<CallInst>(&instruction);
      std::uint64_t number = 0;
      if (call && match(call->getCalledOperand(), m_IntToPtr(m_ConstantInt(number))) && number != 0 &&
          number <= lastHelper)
        call->setCalledOperand(
            module.getOrInsertFunction((prefix + Twine(number)).str(), call->getFunctionType()).getCallee());
    }
}

void numberHelpers(Module &module) {
  for (Function &function : make_early_inc_range(module))
    if (const std::uint64_t number = numberOf(function.getName()); number && function.isDeclaration()) {
      function.replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(Type::getInt64Ty(module.getContext()), number), function.getType()));
      function.eraseFromParent();
    }
}

} // namespace gridkiln::bpf
