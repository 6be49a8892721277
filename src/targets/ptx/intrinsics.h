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

/// Why the back end or ptxas cannot take this call of an intrinsic, if they cannot.
std::optional<Refusal> refuseIntrinsic(const llvm::IntrinsicInst &call, const Architecture &architecture);

} // namespace gridkiln::ptx
