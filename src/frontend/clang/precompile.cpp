#include "frontend/clang/session.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace gridkiln::frontend {

std::uint32_t hashIdentifier(StringRef identifier) { return llvm::xxh3_64bits(identifier); }

PrecompiledHeader precompile(const Setting &setting, const Input &input) {
  const llvm::TimeTraceScope scope("precompile");
  PrecompiledHeader result;
  Session session(setting, input, TU_Prefix, DebugInfo::None);
  CompilerInstance &clang = session.clang;
  Preprocessor &preprocessor = clang.getPreprocessor();
  // Instantiate once here, and not again in every source.
  clang.getLangOpts().PCHInstantiateTemplates = clang.getLangOpts().CompilingPCH = true;
  const auto buffer = std::make_shared<PCHBuffer>();
  session.parse(std::make_unique<PCHGenerator>(preprocessor, clang.getModuleCache(), precompiledPath, "", buffer,
                                               clang.getCodeGenOpts(), ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
                                               /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false),
                result.outcome);
  result.bytes.assign(buffer->Data.data(), buffer->Data.size());

  result.defines = setting.options.defines;
  for (const std::string &define : setting.options.defines) {
    // The headers may also have undefined it, or defined it anew.
    const MacroInfo *const macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(macroName(define)));
    if (!macro || macro->isUsed() || !clang.getSourceManager().isWrittenInCommandLineFile(macro->getDefinitionLoc()))
      result.usedDefines.push_back(define);
  }
  for (const auto &identifier : preprocessor.getIdentifierTable())
    result.identifiers.push_back(hashIdentifier(identifier.getKey()));
  llvm::sort(result.identifiers);
  return result;
}

} // namespace gridkiln::frontend
