#include "compiler/pinned_symbols.h"

#include "compiler/address_spaces.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

bool isUsedByCode(const Value &value) {
  return any_of(value.users(), [](const User *user) {
    return isa<Instruction>(user) || (isa<ConstantExpr>(user) && isUsedByCode(*user));
  });
}

} // namespace

SmallPtrSet<GlobalValue *, 8> pinnedSymbols(Module &module) {
  SmallVector<GlobalValue *> list;
  for (const bool compilerOnly : {false, true}) collectUsedGlobalVariables(module, list, compilerOnly);
  const SmallPtrSet<GlobalValue *, 8> listed(from_range, list);
  SmallPtrSet<GlobalValue *, 8> pinned;
  for (GlobalValue *symbol : list)
    if (const auto *variable = dyn_cast<GlobalVariable>(symbol);
        variable && !variable->isConstant() && variable->getAddressSpace() != space::shared && isUsedByCode(*variable))
      pinned.insert(symbol);

  const auto pinNamesIn = [&](StringRef assembly) {
    SmallVector<StringRef> words;
    SplitString(assembly, words, " \t\r\n,;()[]{}+-");
    for (const StringRef word : words)
      if (GlobalValue *symbol = module.getNamedValue(word);
          symbol && (!symbol->hasLocalLinkage() || listed.contains(symbol)))
        pinned.insert(symbol);
  };
  pinNamesIn(module.getModuleInlineAsm());
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm())
        pinNamesIn(cast<InlineAsm>(call->getCalledOperand())->getAsmString());
  return pinned;
}

} // namespace gridkiln::compiler
