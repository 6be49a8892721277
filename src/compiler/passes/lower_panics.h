#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// A call to an undefined function that cannot return is a front end's panic path: it becomes a trap.
/// So does a call to an undefined weak function, whose address, like an undefined weak variable's, becomes null.
/// Nothing unwinds on a device, so each `invoke` becomes a call first.
void lowerPanics(Compilation &compilation);

} // namespace gridkiln::compiler
