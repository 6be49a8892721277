#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

/// PoCL 7.1 puts barriers of its own into loops that all threads run alike. If such a loop is conditional and the
/// block is one thread wide, the first thread then runs the other way twice. So in a block of that width, each
/// loop's exit is made to seem to depend on the thread. PoCL compiles for each width, and folds this away in any other.
void avoidPeeling(llvm::Module &module);

} // namespace gridkiln::spirv
