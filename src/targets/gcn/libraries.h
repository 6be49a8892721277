#pragma once

#include "compiler/compilation.h"
#include "targets/gcn/machine.h"

namespace gridkiln::gcn {

bool provides(llvm::StringRef symbol);

/// Whether `linkServices` will define this function, with the parameters that it is declared with.
bool isService(const llvm::Function &function);

/// Links the device library's primitives.
void linkPrimitives(compiler::Compilation &compilation, const Processor &processor);

/// Turns math and C library calls into instructions and calls of the device libraries, and links those.
void linkLibraries(compiler::Compilation &compilation, const Processor &processor);

/// Links what talks to the host: `printf`, the heap and `assert`. That comes after printing, so that printed IR stays
/// plain enough for any device to run. Returns whether it linked anything.
bool linkServices(compiler::Compilation &compilation, const Processor &processor);

} // namespace gridkiln::gcn
