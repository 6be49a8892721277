#pragma once

#include "runtime/drivers/driver.h"
#include "runtime/drivers/hip/context.h"

namespace gridkiln::hip {

std::unique_ptr<driver::Module> loadModule(Context &context, const DeviceProperties &device, const Artifact &artifact);

} // namespace gridkiln::hip
