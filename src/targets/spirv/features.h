#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace gridkiln::spirv {

/// What a device has of the things that OpenCL leaves optional and Gridkiln's code may need.
struct Features {
  bool doubles = true;
  bool wideAtomics = true;
  bool genericPointers = true;
  bool variables = true; ///< In global memory, at the module's scope.
  bool isGpu = false;    ///< And so needs no way around the faults of PoCL's compiler for CPUs.
};

/// Reads `spirv64[v1.N][+FEATURE]...`. A name that lists no feature allows all of them.
std::optional<Features> parseTargetName(llvm::StringRef name);

} // namespace gridkiln::spirv
