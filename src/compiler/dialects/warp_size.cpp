#include "compiler/dialects/warp_size.h"

#include "compiler/passes/add_parameter.h"
#include "compiler/passes/refusals.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

constexpr StringLiteral flagName = "gridkiln.warp-size";

} // namespace

bool dependsOnWarpSize(StringRef name) {
  if (name.starts_with("__gridkiln_scan_warp_")) return true;
  if (!name.consume_front("gridkiln_")) return false;
  return name.starts_with("shuffle_") || name.starts_with("vote_") ||
         is_contained({"lane_index", "warp_size", "warp_index", "sync_warp", "active_lanes", "ballot"}, name);
}

unsigned assumedWarpSize(const Module &module) {
  const auto *lanes = mdconst::dyn_extract_or_null<ConstantInt>(module.getModuleFlag(flagName));
  return lanes ? lanes->getLimitedValue(UINT32_MAX) : 0;
}

void setAssumedWarpSize(Module &module, unsigned lanes) { module.setModuleFlag(Module::Error, flagName, lanes); }

void requireWarpSize(Module &module, unsigned lanes, StringRef device) {
  const unsigned assumed = assumedWarpSize(module);
  if (assumed == 0 || assumed == lanes) return;
  for (Function &function : module)
    if (function.isDeclaration() && dependsOnWarpSize(function.getName()))
      for (CallInst *call : callsOf(function))
        refuse(
            *call, formatv("this code counts on waves of {0} lanes, and {1} has warps of {2}", assumed, device, lanes),
            formatv("have the front end compile for waves of {0}, or use the warp functions of gridkiln/device_api.h",
                    lanes));
}

} // namespace gridkiln::compiler
