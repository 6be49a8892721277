// Everyday CUDA that nvcc takes and Clang refuses, with no option not to. The linker sends Clang's own calls of some
// functions here (--wrap); were one renamed, the link would fail.
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Sema/DeclSpec.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

#define CHECK_INITIALIZER "_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE"
#define ANNOTATE_STATEMENT "_ZN5clang4Sema19ActOnAttributedStmtERKNS_16ParsedAttributesEPNS_4StmtE"
#define ANNOTATE_DECLARATION "_ZN5clang4Sema21ProcessDeclAttributesEPNS_5ScopeEPNS_4DeclERKNS_10DeclaratorE"
#define BUILD_ASSEMBLY                                                                                                 \
  "_ZN5clang4Sema15ActOnGCCAsmStmtENS_14SourceLocationEbbjjPPNS_14IdentifierInfoEN4llvm15MutableArrayRefIPNS_"         \
  "4ExprEEES9_S8_S9_jS1_"

namespace gridkiln::frontend {
namespace {

using CheckInitializer = void(SemaCUDA *, VarDecl *);
using AnnotateStatement = StmtResult(Sema *, const ParsedAttributes &, Stmt *);
using AnnotateDeclaration = void(Sema *, Scope *, Decl *, const Declarator &);
using BuildAssembly = StmtResult(Sema *, clang::SourceLocation, bool, bool, unsigned, unsigned, IdentifierInfo **,
                                 MultiExprArg, MultiExprArg, Expr *, MultiExprArg, unsigned, clang::SourceLocation);

/// `%laneid` becomes `%%laneid`. One letter before an operand's number or name is a modifier, and stays.
std::string escapeRegisters(StringRef text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    escaped += text[at];
    if (text[at] != '%') continue;
    const StringRef rest = text.substr(at + 1);
    const bool isOperand = rest.size() > 1 && (llvm::isDigit(rest[1]) || rest[1] == '[');
    if (rest.starts_with('%') || (!rest.empty() && llvm::isAlpha(rest[0]) && !isOperand)) escaped += '%';
    at += rest.starts_with('%');
  }
  return escaped;
}

} // namespace

CheckInitializer checkInitializerAsClang asm("__real_" CHECK_INITIALIZER);
CheckInitializer checkInitializer asm("__wrap_" CHECK_INITIALIZER);
AnnotateStatement annotateStatementAsClang asm("__real_" ANNOTATE_STATEMENT);
AnnotateStatement annotateStatement asm("__wrap_" ANNOTATE_STATEMENT);
AnnotateDeclaration annotateDeclarationAsClang asm("__real_" ANNOTATE_DECLARATION);
AnnotateDeclaration annotateDeclaration asm("__wrap_" ANNOTATE_DECLARATION);
BuildAssembly buildAssemblyAsClang asm("__real_" BUILD_ASSEMBLY);
BuildAssembly buildAssembly asm("__wrap_" BUILD_ASSEMBLY);

/// `__shared__ cuda::barrier<...> barrier;`: neither compiler runs the constructor of a function's shared variable.
void checkInitializer(SemaCUDA *cuda, VarDecl *variable) {
  const auto *call =
      dyn_cast_or_null<CXXConstructExpr>(variable->getInit() ? variable->getInit()->IgnoreImplicit() : nullptr);
  const bool isImplicit =
      call && call->getParenOrBraceRange().isInvalid() && call->getConstructor()->isDefaultConstructor();
  if (!isImplicit || !variable->isStaticLocal() || !variable->hasAttr<CUDASharedAttr>())
    checkInitializerAsClang(cuda, variable);
}

/// `#pragma unroll` before something that is no loop gets a warning.
StmtResult annotateStatement(Sema *sema, const ParsedAttributes &attributes, Stmt *statement) {
  DiagnosticsEngine &diagnostics = sema->getDiagnostics();
  for (const ParsedAttr &attribute : attributes)
    if (attribute.getKind() == ParsedAttr::AT_LoopHint &&
        !isa_and_nonnull<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(statement)) {
      sema->Diag(attribute.getLoc(), diagnostics.getCustomDiagID(DiagnosticsEngine::Warning,
                                                                 "this pragma is ignored, since no loop follows it"));
      attribute.setInvalid();
    }
  return annotateStatementAsClang(sema, attributes, statement);
}

/// `__device__ __shared__ float tile[32];` in a function. Clang makes it static only after it has refused `__device__`.
void annotateDeclaration(Sema *sema, Scope *scope, Decl *declaration, const Declarator &declarator) {
  const ParsedAttributes &attributes = declarator.getDeclSpec().getAttributes();
  auto *const variable = dyn_cast<VarDecl>(declaration);
  if (variable && variable->isLocalVarDecl() && variable->getStorageClass() == SC_None &&
      attributes.hasAttribute(ParsedAttr::AT_CUDAShared) && attributes.hasAttribute(ParsedAttr::AT_CUDADevice))
    variable->setStorageClass(SC_Static);
  annotateDeclarationAsClang(sema, scope, declaration, declarator);
}

/// `asm("mov.u32 %0, %laneid;" : "=r"(lane))`, with one percent sign before the register.
StmtResult buildAssembly(Sema *sema, clang::SourceLocation start, bool isSimple, bool isVolatile, unsigned outputs,
                         unsigned inputs, IdentifierInfo **names, MultiExprArg constraints, MultiExprArg operands,
                         Expr *text, MultiExprArg clobbers, unsigned labels, clang::SourceLocation end) {
  const auto *literal = dyn_cast<StringLiteral>(text);
  if (literal && !isSimple && sema->CUDA().CurrentTarget() != CUDAFunctionTarget::Host)
    if (const std::string escaped = escapeRegisters(literal->getString()); escaped != literal->getString()) {
      const ASTContext &context = sema->getASTContext();
      const SmallVector<clang::SourceLocation> places(literal->tokloc_begin(), literal->tokloc_end());
      text = StringLiteral::Create(context, escaped, literal->getKind(), false,
                                   context.getStringLiteralArrayType(context.CharTy, escaped.size()), places);
    }
  return buildAssemblyAsClang(sema, start, isSimple, isVolatile, outputs, inputs, names, constraints, operands, text,
                              clobbers, labels, end);
}

} // namespace gridkiln::frontend
