#pragma once

#include "gridkiln/llvm.h"
#include "gridkiln/reflection.h"

namespace gridkiln::jit {

Reflection reflect(Job job, PassCallback addPasses);

} // namespace gridkiln::jit
