#pragma once

#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>

namespace gridkiln::compiler {

/// Asks `LoopFullUnrollPass` for more than its CPU-sized threshold would give: above all for the loops that index a
/// small stack array, which can then live in registers.
class PlanFullUnrollPass : public llvm::PassInfoMixin<PlanFullUnrollPass> {
public:
  explicit PlanFullUnrollPass(int level) : level(level) {}

  llvm::PreservedAnalyses run(llvm::Loop &loop, llvm::LoopAnalysisManager &, llvm::LoopStandardAnalysisResults &results,
                              llvm::LPMUpdater &);

private:
  int level;
  llvm::DenseMap<const llvm::Function *, std::uint64_t> growth;
};

/// Marks a function for a processor that overlaps reads by itself.
constexpr llvm::StringLiteral outOfOrderAttribute = "gridkiln-out-of-order";

/// Unrolls small inner loops that read memory, so that several reads are under way at once: a GPU runs in order.
struct UnrollLoadLoopsPass : llvm::PassInfoMixin<UnrollLoadLoopsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace gridkiln::compiler
