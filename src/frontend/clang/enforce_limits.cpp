// Clang cannot be told to stop: after a fatal error it still expands every macro and parses to the end. So a limit
// jumps out of a callback. Clang's frames are dropped without their destructors, which leaks the little that they own,
// as its own crash recovery does; the instance, which owns the rest, is destroyed as usual.
//
// An exception would not get through: some of Clang's functions share their address with an empty one, and LLD's table
// for the unwinder keeps only the empty one's entry.
#include "frontend/clang/enforce_limits.h"

#include "frontend/clang/messages.h"
#include "frontend/source_limits.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

#include <csetjmp>
#include <ctime>

using namespace clang;

namespace gridkiln::frontend {
namespace {

std::size_t threadSeconds() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec;
}

/// Bounds the depth of a syntax tree before it is built. `a + b + c + ...` is parsed in a loop but walked by recursion.
class ExpressionDepth {
public:
  /// The depth that the expression which holds this token may have reached.
  std::size_t add(tok::TokenKind kind) {
    // Function bodies and blocks follow one another with no semicolon between them.
    if (std::exchange(previous, kind) == tok::r_brace && !tok::getPunctuatorSpelling(kind) && kind != tok::kw_else)
      levels.back() = {};
    if (kind == tok::l_paren || kind == tok::l_square || kind == tok::l_brace) {
      ++levels.back().tokens;
      levels.emplace_back();
      return 0;
    }
    Level &level = levels.back();
    if (kind == tok::comma) {
      level = {.commas = level.commas + 1, .deepest = level.depth()};
      return 0;
    }
    if (kind == tok::semi) return std::exchange(level, {}).depthWithCommas();
    if ((kind == tok::r_paren || kind == tok::r_square || kind == tok::r_brace) && levels.size() > 1) {
      // Between braces, commas only separate the elements of a list, which may be long.
      const std::size_t depth = kind == tok::r_brace ? level.depth() : level.depthWithCommas();
      levels.pop_back();
      levels.back().inner = std::max(levels.back().inner, depth);
      return depth;
    }
    ++level.tokens;
    return level.depth();
  }

private:
  struct Level {
    std::size_t tokens = 0, inner = 0, commas = 0, deepest = 0;

    std::size_t depth() const { return std::max(deepest, tokens + inner); }
    std::size_t depthWithCommas() const { return depth() + commas; }
  };
  SmallVector<Level, 32> levels = SmallVector<Level, 32>(1);
  tok::TokenKind previous = tok::unknown;
};

/// Counts the types and values that template arguments have when written out. A recursion can double them at each
/// level, and Clang copies a pack, or prints a type, with no chance to object.
class ArgumentCounter {
public:
  std::size_t count(const Decl *instance, unsigned depth = 0) {
    if (const auto *record = dyn_cast_or_null<ClassTemplateSpecializationDecl>(instance))
      return count(record->getTemplateArgs().asArray(), depth);
    if (const auto *variable = dyn_cast_or_null<VarTemplateSpecializationDecl>(instance))
      return count(variable->getTemplateArgs().asArray(), depth);
    const auto *function = dyn_cast_or_null<FunctionDecl>(instance);
    const TemplateArgumentList *const arguments = function ? function->getTemplateSpecializationArgs() : nullptr;
    return arguments ? count(arguments->asArray(), depth) : 0;
  }

private:
  /// Keeps this walk's own stack small.
  static constexpr unsigned maxDepth = 4096;

  std::size_t count(ArrayRef<TemplateArgument> arguments, unsigned depth) {
    std::size_t total = 0;
    for (const TemplateArgument &argument : arguments)
      if (argument.getKind() == TemplateArgument::Pack)
        total += count(argument.pack_elements(), depth);
      else
        total += argument.getKind() == TemplateArgument::Type ? count(argument.getAsType(), depth) : 1;
    return total;
  }

  std::size_t count(QualType written, unsigned depth) {
    const Type *const type = written.getCanonicalType().getTypePtr();
    if (type->isBuiltinType() || ++depth > maxDepth) return 1;
    if (const std::size_t total = known.lookup(type)) return total;
    std::size_t total = 1;
    if (const auto *record = dyn_cast<RecordType>(type)) {
      total += count(record->getDecl(), depth);
    } else if (const auto *function = dyn_cast<FunctionProtoType>(type)) {
      total += count(function->getReturnType(), depth);
      for (const QualType parameter : function->param_types()) total += count(parameter, depth);
    } else if (const auto *array = dyn_cast<ArrayType>(type)) {
      total += count(array->getElementType(), depth);
    } else if (const QualType pointee = type->getPointeeType(); !pointee.isNull()) {
      total += count(pointee, depth);
    }
    return known[type] = std::min(total, maxTemplateArguments + 1);
  }

  llvm::DenseMap<const Type *, std::size_t> known;
};

class Limits final : public PPCallbacks {
public:
  explicit Limits(Sema &sema) : sema(sema), preprocessor(sema.getPreprocessor()) {}

  void run(llvm::function_ref<void()> parse) {
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp, cert-err52-cpp)
    if (setjmp(start) != 0) throw Error(ErrorKind::Input, {refusal});
    parse();
  }

  void onToken(const Token &token) {
    const clang::SourceLocation place = token.getLocation();
    if (token.isAnnotation()) return;
    if (token.getLength() > maxFileBytes) stop(place, "a token is longer than", maxFileBytes >> 20, " MiB");
    // Tokens of directives and of macro arguments do not reach the parser, and are not counted by Clang.
    const bool reachesParser =
        std::exchange(parsedTokens, preprocessor.getTokenCount()) != preprocessor.getTokenCount();
    if (reachesParser) {
      if (expression.add(token.getKind()) > maxExpressionTokens)
        stop(place, "an expression is longer than", maxExpressionTokens, " tokens");
      if (const Scope *scope = sema.getCurScope(); scope && scope->getDepth() > maxScopes)
        stop(place, "statements are nested more deeply than", maxScopes, " scopes");
      checkStack(place);
    } else if (isInMacro()) {
      // Each will be copied as often as its parameter is used, with no chance to object.
      if (++argumentTokens * argumentUses > 4 * maxMacroTokens) stopMacro(place);
      checkStack(place);
    }
    countToken(place);
  }

  void MacroExpands(const Token &name, const MacroDefinition &definition, SourceRange, const MacroArgs *) override {
    const MacroInfo &macro = *definition.getMacroInfo();
    countToken(name.getLocation());
    if (macro.isFunctionLike() && macro.getNumTokens() > argumentUses) {
      const std::size_t uses = llvm::count_if(macro.tokens(), [&](const Token &token) {
        return token.is(tok::identifier) && llvm::is_contained(macro.params(), token.getIdentifierInfo());
      });
      argumentUses = std::max(argumentUses, uses);
    }
  }

  void InclusionDirective(clang::SourceLocation place, const Token &, StringRef name, bool, CharSourceRange,
                          OptionalFileEntryRef file, StringRef, StringRef, const clang::Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (file && std::size_t(file->getSize()) > maxFileBytes)
      stop(place, "'" + name + "' is larger than", maxFileBytes >> 20, " MiB");
    if (++inclusions > maxInclusions) stop(place, "there are more inclusions than", maxInclusions, "");
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind, FileID,
                        clang::SourceLocation place) override {
    if (reason == LexedFileChangeReason::EnterFile) includedBytes += sema.getSourceManager().getFileIDSize(file);
    if (includedBytes > maxIncludedBytes)
      stop(place, "the included files are together larger than", maxIncludedBytes >> 20, " MiB");
  }

  void onInstantiation(const Sema::CodeSynthesisContext &step) {
    if (step.Kind == Sema::CodeSynthesisContext::TemplateInstantiation) {
      if (++instantiations > maxInstantiations)
        stop(step.PointOfInstantiation, "there are more template instantiations than", maxInstantiations, "");
      if (arguments.count(step.Entity) > maxTemplateArguments)
        stop(step.PointOfInstantiation, "a template's arguments, written out, are more than", maxTemplateArguments,
             " types and values");
    }
    checkStack(step.PointOfInstantiation);
    checkNowAndThen(step.PointOfInstantiation);
  }

private:
  bool isInMacro() const { return !preprocessor.getCurrentLexer(); }

  void countToken(clang::SourceLocation place) {
    if (!isInMacro()) macroTokens = argumentTokens = argumentUses = 0;
    if (++macroTokens > maxMacroTokens) stopMacro(place);
    if (++tokens > maxTokens) stop(place, "the source expands to more than", maxTokens, " tokens");
    checkNowAndThen(place);
  }

  void checkStack(clang::SourceLocation place) {
    if (stackBase - static_cast<const char *>(__builtin_frame_address(0)) > std::ptrdiff_t(maxStackBytes))
      stop(place, "the code is nested so deeply that reading it takes more than", maxStackBytes >> 20, " MiB of stack");
  }

  void checkNowAndThen(clang::SourceLocation place) {
    if (++steps % 256 != 0) return;
    if (sema.getASTContext().getAllocator().getBytesAllocated() > maxSyntaxTreeBytes)
      stop(place, "the syntax tree is larger than", maxSyntaxTreeBytes >> 20, " MiB");
    if (threadSeconds() - startSeconds > maxSeconds) stop(place, "reading takes longer than", maxSeconds, " seconds");
  }

  [[noreturn]] void stopMacro(clang::SourceLocation place) {
    stop(place, "a macro expands to more than", maxMacroTokens, " tokens");
  }

  [[noreturn]] void stop(clang::SourceLocation place, const Twine &what, std::size_t limit, const char *unit) {
    refusal = diagnosticAt(FullSourceLoc(place, sema.getSourceManager()), Severity::Error,
                           (what + " the limit of " + Twine(limit) + unit).str());
    std::longjmp(start, 1); // NOLINT(modernize-avoid-setjmp-longjmp, cert-err52-cpp)
  }

  Sema &sema;
  Preprocessor &preprocessor;
  const char *const stackBase = static_cast<const char *>(__builtin_frame_address(0));
  const std::size_t startSeconds = threadSeconds();
  std::jmp_buf start = {};
  gridkiln::Diagnostic refusal;
  ExpressionDepth expression;
  ArgumentCounter arguments;
  unsigned parsedTokens = 0;
  std::size_t tokens = 0, macroTokens = 0, argumentTokens = 0, argumentUses = 0;
  std::size_t inclusions = 0, includedBytes = 0, instantiations = 0, steps = 0;
};

class InstantiationWatcher final : public TemplateInstantiationCallback {
public:
  explicit InstantiationWatcher(Limits &limits) : limits(limits) {}

  void initialize(const Sema &) override {}
  void finalize(const Sema &) override {}
  void atTemplateBegin(const Sema &, const Sema::CodeSynthesisContext &step) override { limits.onInstantiation(step); }
  void atTemplateEnd(const Sema &, const Sema::CodeSynthesisContext &) override {}

private:
  Limits &limits;
};

} // namespace

void enforceLimits(Sema &sema, llvm::function_ref<void()> parse) {
  auto owned = std::make_unique<Limits>(sema);
  Limits &limits = *owned;
  Preprocessor &preprocessor = sema.getPreprocessor();
  preprocessor.addPPCallbacks(std::move(owned));
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&limits](const Token &token) { limits.onToken(token); });
  sema.TemplateInstCallbacks.push_back(std::make_unique<InstantiationWatcher>(limits));
  limits.run(parse);
}

} // namespace gridkiln::frontend
