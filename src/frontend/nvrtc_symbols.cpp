#include "frontend/nvrtc_symbols.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace gridkiln::frontend {
namespace {

/// `_ZL5table` becomes `table`, and `_ZL4scanPi` becomes `_Z4scanPi`.
void nameAsIfExternal(GlobalValue &symbol, StringMap<std::string> &newNames) {
  const std::string old = symbol.getName().str();
  StringRef name = old;
  if (!name.consume_front("_ZL")) return;
  symbol.setName(isa<Function>(symbol) ? "_Z" + name.str() : name.ltrim("0123456789").str());
  newNames[old] = symbol.getName();
}

void markManaged(Module &module) {
  const GlobalVariable *const notes = module.getNamedGlobal("llvm.global.annotations");
  if (!notes || !notes->hasInitializer()) return;
  IRBuilder<> builder(module.getContext());
  for (const Use &use : notes->getInitializer()->operands()) {
    const auto *note = dyn_cast<ConstantStruct>(use);
    StringRef text;
    if (!note || note->getNumOperands() < 2 || !getConstantStringInfo(note->getOperand(1), text) ||
        text != "nvvm.managed")
      continue;
    module.getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(MDNode::get(module.getContext(), {ValueAsMetadata::get(note->getOperand(0)->stripPointerCasts()),
                                                       MDString::get(module.getContext(), "managed"),
                                                       ValueAsMetadata::get(builder.getInt32(1))}));
  }
}

} // namespace

void matchNvrtcSymbols(compiler::Compilation &compilation, Module &module) {
  StringMap<std::string> newNames;
  for (Function &function : module)
    if (function.getCallingConv() == CallingConv::PTX_Kernel) nameAsIfExternal(function, newNames);
  for (GlobalVariable &variable : module.globals()) {
    if (!variable.isExternallyInitialized() || variable.getName().starts_with("_ZZ")) continue;
    nameAsIfExternal(variable, newNames);
    // The host may read a static variable that kernels only write. A linker would mistake it for another unit's.
    if (variable.hasLocalLinkage() && compilation.options.unit != Unit::Relocatable)
      variable.setLinkage(GlobalValue::ExternalLinkage);
  }
  for (auto &[expression, name] : compilation.artifact.loweredNames)
    if (newNames.contains(name)) name = newNames[name];
  markManaged(module);
}

} // namespace gridkiln::frontend
