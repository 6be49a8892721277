#include "targets/spirv/features.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gridkiln::spirv {

std::optional<Features> parseTargetName(StringRef name) {
  if (!name.consume_front("spirv64")) return std::nullopt;
  if (name.consume_front("v1.")) {
    if (name.empty() || name.front() < '0' || name.front() > '6') return std::nullopt;
    name = name.drop_front();
  }
  if (name.empty()) return Features();
  if (!name.consume_front("+")) return std::nullopt;
  Features features = {false, false, false, false};
  for (const StringRef feature : split(name, '+')) {
    bool *const known = feature == "fp64"       ? &features.doubles
                        : feature == "atomic64" ? &features.wideAtomics
                        : feature == "generic"  ? &features.genericPointers
                        : feature == "globals"  ? &features.variables
                        : feature == "gpu"      ? &features.isGpu
                                                : nullptr;
    if (known)
      *known = true;
    else if (feature != "fp16") // Halves work with it or without.
      return std::nullopt;
  }
  return features;
}

} // namespace gridkiln::spirv
