#pragma once

#include "compiler/target.h"

namespace gridkiln::gcn {

/// AMD GPUs: GCN assembly, and code objects through LLD.
compiler::TargetFamily family();

} // namespace gridkiln::gcn
