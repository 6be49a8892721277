#pragma once

#include "compiler/compilation.h"
#include "targets/spirv/features.h"

namespace gridkiln::spirv {

/// Reports what legalization has left that SPIR-V cannot say.
void validate(compiler::Compilation &compilation);

/// Reports what the final IR needs and the device lacks.
void checkFeatures(compiler::Compilation &compilation, const Features &features);

} // namespace gridkiln::spirv
