#pragma once

#include "compiler/compilation.h"

namespace gridkiln::gcn {

/// Links the artifact's relocatable object into a loadable one, and fills in its kernels' resources.
void linkCodeObject(compiler::Compilation &compilation);

} // namespace gridkiln::gcn
