#pragma once

#include "runtime/drivers/opencl/variables.h"

namespace gridkiln::opencl {

std::unique_ptr<driver::Module> loadModule(Context &context, Allocator &allocator, Variables &variables,
                                           const Artifact &artifact);

} // namespace gridkiln::opencl
