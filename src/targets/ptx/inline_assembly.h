#pragma once

#include "targets/ptx/intrinsics.h"

namespace gridkiln::ptx {

/// Why the back end cannot take this call of inline assembly, or why it is plainly not PTX. What looks like PTX is left
/// for ptxas to judge.
std::optional<Refusal> refuseInlineAssembly(const llvm::CallBase &call);

/// Why this text is plainly another processor's assembly, if it is.
std::optional<Refusal> refuseForeignCode(llvm::StringRef code);

} // namespace gridkiln::ptx
