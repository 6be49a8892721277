// `__shared__ cuda::barrier<...> barrier;` and `__shared__ complex<float> tile[32];` are everyday CUDA: nvcc does not
// run the constructor of a function's shared variable. Neither does Clang, but it refuses the variable, and has no
// option not to. So the linker sends its check here (--wrap).
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

#define CHECK_INITIALIZER "_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE"

namespace gridkiln::frontend {

void checkInitializerAsClang(void *sema, clang::VarDecl *variable) asm("__real_" CHECK_INITIALIZER);
void checkInitializer(void *sema, clang::VarDecl *variable) asm("__wrap_" CHECK_INITIALIZER);

void checkInitializer(void *sema, clang::VarDecl *variable) {
  const auto *call = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(
      variable->getInit() ? variable->getInit()->IgnoreImplicit() : nullptr);
  const bool isImplicit =
      call && call->getParenOrBraceRange().isInvalid() && call->getConstructor()->isDefaultConstructor();
  if (!isImplicit || !variable->isStaticLocal() || !variable->hasAttr<clang::CUDASharedAttr>())
    checkInitializerAsClang(sema, variable);
}

} // namespace gridkiln::frontend
