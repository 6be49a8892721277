#pragma once

#include "targets/ptx/architecture.h"

#include <llvm/IR/IntrinsicInst.h>

#include <optional>
#include <string>

namespace gridkiln::ptx {

struct Refusal {
  std::string reason;
  std::string hint;
};

/// Why the back end or ptxas cannot take any call of this intrinsic, if they cannot.
std::optional<Refusal> refuseIntrinsic(const llvm::IntrinsicInst &call, const Architecture &architecture);

/// Why they cannot take this one call of it.
std::optional<Refusal> refuseOperands(const llvm::IntrinsicInst &call);

} // namespace gridkiln::ptx
