#pragma once

#include "gridkiln/error.h"

#include <clang/Basic/Diagnostic.h>

namespace gridkiln::frontend {

/// Keeps all that Clang says, with its notes on macros, templates and includes.
class Messages final : public clang::DiagnosticConsumer {
public:
  void BeginSourceFile(const clang::LangOptions &language, const clang::Preprocessor *) override;
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &message) override;

  std::vector<Diagnostic> all;

private:
  const clang::LangOptions *language = nullptr;
  bool dropsNotes = false;
};

/// A finding at this place, with its source line.
Diagnostic diagnosticAt(clang::FullSourceLoc place, Severity severity, llvm::StringRef message);

} // namespace gridkiln::frontend
