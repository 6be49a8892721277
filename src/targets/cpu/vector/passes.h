#pragma once

#include <llvm/IR/PassManager.h>

namespace gridkiln::cpu {

/// Runs some of LLVM's passes on a function, with no knowledge of a processor or a C library.
class Passes {
public:
  Passes();

  template <typename... List> void run(llvm::Function &function, List... list) {
    llvm::FunctionPassManager passes;
    (passes.addPass(std::move(list)), ...);
    passes.run(function, analyses);
    analyses.clear();
  }

private:
  llvm::FunctionAnalysisManager analyses;
};

} // namespace gridkiln::cpu
