#pragma once

#include <string>

namespace gridkiln::compiler {

/// The linker's hashes of the files that hold this process's compiler, runtime and LLVM. Empty if one has none.
const std::string &buildId();

} // namespace gridkiln::compiler
