#include "targets/cpu/vector/passes.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace gridkiln::cpu {

Passes::Passes() {
  TargetLibraryInfoImpl libraries{Triple()};
  libraries.disableAllFunctions();
  analyses.registerPass([&] { return TargetLibraryAnalysis(libraries); });
  analyses.registerPass([] { return AAManager(); });
  PassBuilder().registerFunctionAnalyses(analyses);
}

} // namespace gridkiln::cpu
