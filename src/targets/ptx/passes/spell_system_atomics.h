#pragma once

#include "targets/ptx/architecture.h"

#include <llvm/IR/Module.h>

namespace gridkiln::ptx {

/// The back end writes no scope on a read-modify-write that is one instruction, and PTX then assumes the device. This
/// spells those of system scope as inline PTX. NVVM's scoped intrinsics would do, but take only generic addresses,
/// for which ptxas makes slower code.
void spellSystemAtomics(llvm::Module &module, const Architecture &architecture);

} // namespace gridkiln::ptx
