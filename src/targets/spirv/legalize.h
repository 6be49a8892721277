#pragma once

#include "compiler/compilation.h"
#include "targets/spirv/features.h"

namespace gridkiln::spirv {

/// Takes out function pointers, recursion and stack slots of a run-time size. What stands in for them can fault, so
/// this comes before the device library is bound.
void lowerCallStack(compiler::Compilation &compilation);

/// Leaves only operations that OpenCL has, on plain types. Values of other types are still moved whole.
void legalize(compiler::Compilation &compilation);

/// From the validated module to the final IR.
void finish(compiler::Compilation &compilation, const Features &features);

} // namespace gridkiln::spirv
