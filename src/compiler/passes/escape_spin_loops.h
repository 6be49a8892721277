#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// A thread that reports a fault exits, and another may be spinning on memory that it was to write. In a kernel that
/// can report one, each loop that watches memory looks at the mailbox now and then, and exits if there is a fault.
/// Some waits can be ended by nothing but a trap; this marks the kernels that have one.
void escapeSpinLoops(Compilation &compilation);

} // namespace gridkiln::compiler
