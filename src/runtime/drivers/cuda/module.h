#pragma once

#include "runtime/drivers/cuda/context.h"
#include "runtime/drivers/driver.h"

namespace gridkiln::cuda {

std::unique_ptr<driver::Module> loadModule(Context &context, const DeviceProperties &device, const Artifact &artifact);

} // namespace gridkiln::cuda
