#include "frontend/clang/messages.h"

#include "frontend/files.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/DiagnosticRenderer.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace gridkiln::frontend {
namespace {

constexpr std::size_t maxWarnings = 1000;
constexpr std::size_t maxLineBytes = 4096;

class Renderer final : public DiagnosticRenderer {
public:
  Renderer(const LangOptions &language, DiagnosticOptions &options) : DiagnosticRenderer(language, options) {}

  /// The message, then the macros that it came through.
  std::vector<gridkiln::Diagnostic> messages;
  /// Outermost first.
  std::vector<gridkiln::Diagnostic> includes;

private:
  void emitDiagnosticMessage(FullSourceLoc place, PresumedLoc, DiagnosticsEngine::Level level, StringRef message,
                             ArrayRef<CharSourceRange>, DiagOrStoredDiag) override {
    const Severity severity = level >= DiagnosticsEngine::Error     ? Severity::Error
                              : level == DiagnosticsEngine::Warning ? Severity::Warning
                                                                    : Severity::Note;
    messages.push_back(diagnosticAt(place, severity, message));
  }

  void emitIncludeLocation(FullSourceLoc place, PresumedLoc presumed) override {
    // The likes of <built-in> are not the user's files, and the prelude's is not the user's include.
    const StringRef file = presumed.getFilename();
    if (file.starts_with(embeddedFolder))
      includes.clear();
    else if (!llvm::sys::path::filename(file).starts_with("<"))
      includes.push_back({Severity::Note, "included from here", diagnosticAt(place, Severity::Note, "").location});
  }

  void emitDiagnosticLoc(FullSourceLoc, PresumedLoc, DiagnosticsEngine::Level, ArrayRef<CharSourceRange>) override {}
  void emitCodeContext(FullSourceLoc, DiagnosticsEngine::Level, SmallVectorImpl<CharSourceRange> &,
                       ArrayRef<FixItHint>) override {}
  void emitImportLocation(FullSourceLoc, PresumedLoc, StringRef) override {}
  void emitBuildingModuleLocation(FullSourceLoc, PresumedLoc, StringRef) override {}
};

} // namespace

Diagnostic diagnosticAt(FullSourceLoc place, Severity severity, StringRef message) {
  Diagnostic finding{severity, message.str()};
  const PresumedLoc presumed = place.isValid() ? place.getPresumedLoc() : PresumedLoc();
  if (presumed.isInvalid()) return finding;
  StringRef file = presumed.getFilename();
  file.consume_front(memoryFolder);
  finding.location = {llvm::sys::path::remove_leading_dotslash(file).str(), presumed.getLine(), presumed.getColumn()};

  const auto [id, offset] = place.getDecomposedExpansionLoc();
  const StringRef text = place.getManager().getBufferDataOrNone(id).value_or("");
  StringRef line = text.substr(offset - std::min(offset, presumed.getColumn() - 1), maxLineBytes);
  if (line.consume_front("\xEF\xBB\xBF")) finding.location.column -= std::min(3U, finding.location.column - 1);
  if (presumed.getColumn() < maxLineBytes)
    finding.sourceLine = line.substr(0, line.find_first_of(StringRef("\r\n\0", 3)));
  return finding;
}

void Messages::BeginSourceFile(const LangOptions &language, const Preprocessor *) { this->language = &language; }

void Messages::HandleDiagnostic(DiagnosticsEngine::Level level, const clang::Diagnostic &message) {
  DiagnosticConsumer::HandleDiagnostic(level, message);
  if (level != DiagnosticsEngine::Note) dropsNotes = level < DiagnosticsEngine::Error && NumWarnings > maxWarnings;
  if (dropsNotes) return;

  SmallString<128> text;
  message.FormatDiagnostic(text);
  const DiagnosticsEngine &engine = *message.getDiags();
  if (const StringRef flag = engine.getDiagnosticIDs()->getWarningOptionForDiag(message.getID()); !flag.empty())
    text.append({" [-W", flag, "]"});
  if (!language || message.getLocation().isInvalid()) {
    all.push_back({level >= DiagnosticsEngine::Error ? Severity::Error : Severity::Note, std::string(text)});
    return;
  }
  Renderer renderer(*language, engine.getDiagnosticOptions());
  renderer.emitDiagnostic(FullSourceLoc(message.getLocation(), message.getSourceManager()), level, text,
                          message.getRanges(), {}, &message);
  llvm::append_range(all, renderer.messages);
  // An include cycle is 200 deep.
  if (renderer.includes.size() > 10)
    renderer.includes.erase(renderer.includes.begin() + 5, renderer.includes.end() - 5);
  llvm::append_range(all, llvm::reverse(renderer.includes));
}

} // namespace gridkiln::frontend
