#include "frontend/clang/session.h"

#include "frontend/clang/enforce_limits.h"

#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/SemaCUDA.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <mutex>

using namespace clang;

namespace gridkiln::frontend {
namespace {

/// Leading includes of this size take about as long to read as a precompiled header takes to check and load.
constexpr std::size_t largeHeaderBytes = 128 << 10;

/// Parsing options takes a tenth of a small compile, and copying the result much less.
std::shared_ptr<CompilerInvocation> parseOptions(const std::vector<std::string> &flags) {
  static std::mutex mutex;
  static auto &known = *new std::map<std::vector<std::string>, CompilerInvocation>;
  const std::scoped_lock lock(mutex);
  if (!known.contains(flags)) {
    std::vector<std::string> all = flags;
    for (const StringRef flag : llvm::split(embeddedFile("flags.txt").trim(), '\n')) all.push_back(flag.str());
    all.insert(all.end(), {"-aux-triple", LLVM_HOST_TRIPLE, ("-fmacro-prefix-map=" + memoryFolder + "=").str()});
    DiagnosticOptions quiet;
    DiagnosticsEngine ignored(DiagnosticIDs::create(), quiet, new IgnoringDiagConsumer);
    CompilerInvocation parsed;
    if (!CompilerInvocation::CreateFromArgs(
            parsed, llvm::map_to_vector(all, [](const std::string &flag) { return flag.c_str(); }), ignored))
      throw Error(ErrorKind::Internal, "Clang refused its options");
    known.emplace(flags, parsed);
  }
  return std::make_shared<CompilerInvocation>(known.at(flags));
}

std::shared_ptr<CompilerInvocation> invocationFor(const Setting &setting, const Input &input, DebugInfo debugInfo) {
  // Clang does not know the family architectures, whose built-in functions are a part of the specific ones'.
  std::string architecture = setting.architecture;
  if (architecture.ends_with('f')) architecture.back() = 'a';
  std::vector<std::string> flags = {"-std=c++" + std::to_string(setting.options.standard), "-target-cpu", architecture,
                                    setting.options.fuseMultiplyAdd ? "-ffp-contract=fast-honor-pragmas"
                                                                    : "-ffp-contract=off"};
  if (debugInfo != DebugInfo::None)
    flags.insert(flags.end(),
                 {debugInfo == DebugInfo::Full ? "-debug-info-kind=constructor" : "-debug-info-kind=line-tables-only",
                  "-dwarf-version=2", "-fdebug-compilation-dir=.", ("-fdebug-prefix-map=" + memoryFolder + "=").str()});

  std::shared_ptr<CompilerInvocation> invocation = parseOptions(flags);
  invocation->getCodeGenOpts().MainFileName = llvm::sys::path::filename(input.name);
  invocation->getPreprocessorOpts().UsePredefines = input.precompiled.empty();
  HeaderSearchOptions &search = invocation->getHeaderSearchOpts();
  for (const std::string &folder : setting.userFolders) search.AddPath(folder, clang::frontend::Angled, false, true);
  for (const std::string &folder : setting.systemFolders) search.AddPath(folder, clang::frontend::System, false, true);
  return invocation;
}

/// Reads a precompiled header without Clang's checks, which go by modification times and by options that are meant to
/// differ here. Nor does it load every function at the end to look for warnings: that took most of a small compile.
class Reader final : public ASTReader {
public:
  explicit Reader(CompilerInstance &clang)
      : ASTReader(clang.getPreprocessor(), clang.getModuleCache(), &clang.getASTContext(),
                  clang.getPCHContainerReader(), clang.getCodeGenOpts(), {}, "", DisableValidationForModuleKind::All) {}

  void ReadDeclsToCheckForDeferredDiags(llvm::SmallSetVector<Decl *, 4> &) override {}
  void ReadUnusedFileScopedDecls(SmallVectorImpl<const DeclaratorDecl *> &) override {}
  void ReadUnusedLocalTypedefNameCandidates(llvm::SmallSetVector<const TypedefNameDecl *, 4> &) override {}
  void ReadUndefinedButUsed(llvm::MapVector<NamedDecl *, clang::SourceLocation> &) override {}
};

/// Ends a run early when another way of reading the source is called for.
class IncludeWatcher final : public PPCallbacks {
public:
  IncludeWatcher(Session &session, Status &status) : session(session), status(status) {}

  void InclusionDirective(clang::SourceLocation place, const Token &, StringRef, bool, CharSourceRange,
                          OptionalFileEntryRef file, StringRef, StringRef, const clang::Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    const SourceManager &sources = session.clang.getSourceManager();
    if (sources.isWrittenInMainFile(place)) isLeading = sources.getFileOffset(place) < session.input.watched;
    if (isLeading && file && !file->getName().starts_with(embeddedFolder)) leadingBytes += file->getSize();
    if (leadingBytes > largeHeaderBytes) stop(Status::LargeHeaders);
  }

  bool FileNotFound(StringRef) override {
    if (!session.setting.hosted) stop(Status::NeedsHost);
    return false;
  }

  void HasInclude(clang::SourceLocation place, StringRef name, bool, OptionalFileEntryRef file,
                  SrcMgr::CharacteristicKind) override {
    const SourceManager &sources = session.clang.getSourceManager();
    if (!file && !sources.getFilename(sources.getExpansionLoc(place)).starts_with(embeddedFolder)) FileNotFound(name);
  }

private:
  /// After a fatal error, Clang enters no more files and instantiates no more templates.
  void stop(Status reason) {
    if (status != Status::Done) return;
    status = reason;
    DiagnosticsEngine &diagnostics = session.clang.getDiagnostics();
    diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Fatal, "stopped"));
  }

  Session &session;
  Status &status;
  bool isLeading = false;
  std::size_t leadingBytes = 0;
};

/// Makes the user's functions the device's as well as the host's. System headers must keep the two apart.
class DefaultDevice final : public PPCallbacks {
public:
  explicit DefaultDevice(Sema &sema) : cuda(sema.CUDA()) {}

  void FileChanged(clang::SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind kind, FileID) override {
    cuda.PopForceHostDevice();
    if (!SrcMgr::isSystem(kind)) cuda.PushForceHostDevice();
  }

private:
  SemaCUDA &cuda;
};

class Consumer final : public MultiplexConsumer {
public:
  Consumer(std::unique_ptr<ASTConsumer> inner, const Session &session)
      : MultiplexConsumer(std::move(inner)), session(session) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    if (session.setting.options.defaultDevice)
      for (Decl *declaration : group) moveToDevice(*declaration);
    return MultiplexConsumer::HandleTopLevelDecl(group);
  }

private:
  void moveToDevice(Decl &declaration) const {
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
      for (Decl *member : cast<DeclContext>(declaration).decls()) moveToDevice(*member);
    if (isa<VarDecl>(declaration) && !cast<VarDecl>(declaration).isConstexpr() &&
        !declaration.hasAttr<CUDADeviceAttr>() && !declaration.hasAttr<CUDAConstantAttr>() &&
        !declaration.hasAttr<CUDASharedAttr>() &&
        !session.clang.getSourceManager().isInSystemHeader(declaration.getLocation()))
      declaration.addAttr(CUDADeviceAttr::Create(declaration.getASTContext()));
  }

  const Session &session;
};

void parseDeclarations(Sema &sema, Parser &parser) {
  ASTConsumer &consumer = sema.getASTConsumer();
  sema.getPreprocessor().EnterMainSourceFile();
  if (ExternalASTSource *precompiled = sema.getASTContext().getExternalSource())
    precompiled->StartTranslationUnit(&consumer);
  parser.Initialize();

  Parser::DeclGroupPtrTy group;
  Sema::ModuleImportState imports = {};
  for (bool atEnd = parser.ParseFirstTopLevelDecl(group, imports); !atEnd;
       atEnd = parser.ParseTopLevelDecl(group, imports)) {
    if (sema.getDiagnostics().hasFatalErrorOccurred()) return;
    if (group) consumer.HandleTopLevelDecl(group.get());
  }
  consumer.HandleTranslationUnit(sema.getASTContext());
}

/// As `ParseAST`, but the parser is destroyed when a limit is met: it must go before the preprocessor.
void parseAll(Sema &sema) {
  // Clang's frames link themselves into this list.
  const llvm::scope_exit unlink([state = llvm::SavePrettyStackState()] { llvm::RestorePrettyStackState(state); });
  Parser parser(sema.getPreprocessor(), sema, /*SkipFunctionBodies=*/false);
  enforceLimits(sema, [&] { parseDeclarations(sema, parser); });
}

} // namespace

Session::Session(const Setting &setting, const Input &input, TranslationUnitKind kind, DebugInfo debugInfo)
    : setting(setting), input(input),
      files(new Files(setting.options.headers, input.name, setting.systemFolders, input.precompiled)),
      clang(invocationFor(setting, input, debugInfo)) {
  clang.setVirtualFileSystem(files);
  clang.createDiagnostics(&messages, /*ShouldOwnClient=*/false);
  if (!clang.createTarget()) throw Error(ErrorKind::Internal, messages.all);
  clang.createFileManager();
  clang.createSourceManager();
  SourceManager &sources = clang.getSourceManager();
  const FileEntryRef main = clang.getFileManager().getVirtualFileRef(input.name, input.text.size(), 0);
  sources.overrideFileContents(main, llvm::MemoryBufferRef(input.text, input.name));
  sources.setMainFileID(sources.createFileID(main, {}, SrcMgr::C_User));
  clang.createPreprocessor(kind);
}

void Session::parse(std::unique_ptr<ASTConsumer> consumer, Outcome &outcome) {
  Preprocessor &preprocessor = clang.getPreprocessor();
  messages.BeginSourceFile(clang.getLangOpts(), &preprocessor);
  clang.createASTContext();
  if (input.precompiled.empty()) {
    preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(), clang.getLangOpts());
    preprocessor.setPredefines(preprocessor.getPredefines() + input.directives);
  } else {
    const auto reader = llvm::makeIntrusiveRefCnt<Reader>(clang);
    clang.getASTContext().setExternalSource(reader);
    if (reader->ReadAST(precompiledPath, serialization::MK_PCH, {}, ASTReader::ARR_None) != ASTReader::Success)
      throw Error(ErrorKind::Internal, messages.all);
    preprocessor.setPredefines(input.directives);
    preprocessor.setSkipMainFilePreamble(input.skipped, /*StartOfLine=*/input.skipped == 0);
  }
  clang.getASTContext().setASTMutationListener(consumer->GetASTMutationListener());
  clang.setASTConsumer(std::make_unique<Consumer>(std::move(consumer), *this));
  clang.createSema(preprocessor.TUKind, nullptr);

  preprocessor.addPPCallbacks(std::make_unique<IncludeWatcher>(*this, outcome.status));
  if (setting.options.defaultDevice) preprocessor.addPPCallbacks(std::make_unique<DefaultDevice>(clang.getSema()));
  parseAll(clang.getSema());

  if (outcome.status == Status::Done && clang.getDiagnostics().hasErrorOccurred()) outcome.status = Status::Failed;
  outcome.diagnostics = std::move(messages.all);
  outcome.dependencies = std::move(files->dependencies);
}

} // namespace gridkiln::frontend
