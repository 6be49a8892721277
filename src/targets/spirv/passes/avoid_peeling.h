#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

/// PoCL 7.1 puts barriers of its own into loops that all threads run alike. Where one is under a condition it runs the
/// first thread ahead of the others, and in a block that is one thread wide it then runs that thread twice. In such a
/// block each loop's exit is made to seem to depend on the thread. PoCL compiles for each width, so in any other this
/// folds away.
void disguiseLoops(llvm::Module &module);

} // namespace gridkiln::spirv
