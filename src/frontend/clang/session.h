#pragma once

#include "frontend/clang/messages.h"
#include "frontend/clang/run.h"
#include "frontend/files.h"

#include <clang/Frontend/CompilerInstance.h>

namespace gridkiln::frontend {

/// A Clang that is ready to parse one input. It is put together by hand: Clang's own actions parse LLVM's global
/// options, and move deep recursion to another thread.
class Session {
public:
  Session(const Setting &setting, const Input &input, clang::TranslationUnitKind kind, DebugInfo debugInfo);

  void parse(std::unique_ptr<clang::ASTConsumer> consumer, Outcome &outcome);

  const Setting &setting;
  const Input &input;
  Messages messages;
  const llvm::IntrusiveRefCntPtr<Files> files;
  clang::CompilerInstance clang;
};

} // namespace gridkiln::frontend
