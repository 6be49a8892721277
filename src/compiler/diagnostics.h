#pragma once

#include "gridkiln/compiler.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/Twine.h>

namespace llvm {
class Value;
}

namespace gridkiln::compiler {

/// Gathers one job's findings, each once. The driver stops after a stage that left an error.
class Diagnostics {
public:
  explicit Diagnostics(const Job &job) : job(job) {}

  /// `place` is an instruction, an argument, a function or a variable; a variable is located at its first use.
  /// The finding gets that place's source line and its call chain from a kernel.
  void error(const llvm::Value &place, const llvm::Twine &message, const llvm::Twine &hint = "");
  void warning(const llvm::Value &place, const llvm::Twine &message, const llvm::Twine &hint = "");

  /// With no place but the source file.
  void error(const llvm::Twine &message, const llvm::Twine &hint = "");
  void warning(const llvm::Twine &message, const llvm::Twine &hint = "");

  /// A front end's warnings and notes, which come with their places.
  void adopt(const std::vector<Diagnostic> &warnings) {
    findings.insert(findings.end(), warnings.begin(), warnings.end());
  }

  bool hasErrors() const { return errorCount != 0; }
  /// Whether an error was about a place in the IR, so that line information would improve it.
  bool hasPlacedErrors() const { return placedErrorCount != 0; }
  const std::vector<Diagnostic> &all() const { return findings; }

private:
  void add(Severity severity, const llvm::Value *place, const llvm::Twine &message, const llvm::Twine &hint);
  std::string sourceText(const std::string &file) const;
  std::string sourceLineAt(const SourceLocation &location);

  struct SourceFile {
    std::string text;
    llvm::SmallVector<llvm::StringRef, 0> lines;
  };

  const Job &job;
  std::vector<Diagnostic> findings;
  llvm::StringSet<> seen;
  llvm::StringMap<SourceFile> sourceFiles;
  unsigned errorCount = 0;
  unsigned placedErrorCount = 0;
};

/// A symbol as its author wrote it: demangled, without parameter types.
std::string readableName(llvm::StringRef symbol);

} // namespace gridkiln::compiler
