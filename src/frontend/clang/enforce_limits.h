#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class Sema;
} // namespace clang

namespace gridkiln::frontend {

/// Runs `parse`. Past one of `source_limits.h`, drops its frames without their destructors, and throws `Error`.
void enforceLimits(clang::Sema &sema, llvm::function_ref<void()> parse);

} // namespace gridkiln::frontend
