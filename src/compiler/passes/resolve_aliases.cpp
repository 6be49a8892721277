#include "compiler/passes/resolve_aliases.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gridkiln::compiler {

void resolveAliases(Module &module) {
  if (module.alias_empty()) return;
  removeFromUsedLists(module, [](Constant *used) { return isa<GlobalAlias>(used); });
  for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
    auto *variable = dyn_cast<GlobalVariable>(alias.getAliasee()->stripPointerCasts());
    if (variable && variable->hasLocalLinkage() && !alias.hasLocalLinkage()) {
      variable->takeName(&alias);
      variable->setLinkage(GlobalValue::ExternalLinkage);
    }
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

} // namespace gridkiln::compiler
