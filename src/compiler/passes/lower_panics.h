#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// A call to an undefined function that cannot return is a front end's panic path: it becomes a trap.
/// Nothing unwinds on a device, so each `invoke` becomes a call first.
void lowerPanics(Compilation &compilation);

} // namespace gridkiln::compiler
