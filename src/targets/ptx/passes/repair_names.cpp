#include "targets/ptx/passes/repair_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace gridkiln::ptx {
namespace {

bool isPlainText(StringRef text) { return isASCII(text) && !text.contains('\0'); }

void repairFileName(DIFile *file) {
  if (!file) return;
  for (const unsigned operand : {0, 1}) {
    const auto *text = cast_or_null<MDString>(file->getOperand(operand));
    if (!text || !text->getString().contains('"')) continue;
    std::string repaired = text->getString().str();
    std::ranges::replace(repaired, '"', '\''); // ptxas does not know the escape.
    static_cast<MDNode *>(file)->replaceOperandWith(operand, MDString::get(file->getContext(), repaired));
  }
}

/// Valid PTX has other characters only in comments.
std::string plainText(StringRef text) {
  std::string result = text.str();
  std::ranges::replace_if(result, [](char character) { return !isASCII(character) || character == '\0'; }, '?');
  return result;
}

} // namespace

bool isReservedName(StringRef name) {
  if (is_contained<StringRef>({"", "_", "$", "A7", "WARP_SZ", "function_name", "inlined_at"}, name)) return true;
  const StringRef stem = name.rtrim("0123456789");
  if (stem.size() < name.size() &&
      (stem.ends_with("_param_") ||
       is_contained<StringRef>({"param", "retval", "func_retval", "prototype_", "__local_depot"}, stem)))
    return true;
  return name.starts_with("$L__") || name.starts_with("__cuda_sm");
}

void repairCopiedText(Module &module) {
  if (!module.debug_compile_units().empty()) {
    DebugInfoFinder finder;
    finder.processModule(module);
    for (DICompileUnit *unit : finder.compile_units()) repairFileName(unit->getFile());
    for (DISubprogram *function : finder.subprograms()) repairFileName(function->getFile());
    for (DIScope *scope : finder.scopes()) repairFileName(scope->getFile());
    for (DIType *type : finder.types()) repairFileName(type->getFile());
    for (DIGlobalVariableExpression *variable : finder.global_variables())
      repairFileName(variable->getVariable()->getFile());
  }
  if (!isPlainText(module.getModuleInlineAsm())) module.setModuleInlineAsm(plainText(module.getModuleInlineAsm()));
  for (Function &function : module)
    for (BasicBlock &block : function) {
      if (!all_of(block.getName(), isPrint)) block.setName("");
      for (Instruction &instruction : block) {
        auto *call = dyn_cast<CallInst>(&instruction);
        const auto *code = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
        if (code && !isPlainText(code->getAsmString()))
          call->setCalledOperand(InlineAsm::get(code->getFunctionType(), plainText(code->getAsmString()),
                                                code->getConstraintString(), code->hasSideEffects()));
      }
    }
}

} // namespace gridkiln::ptx
