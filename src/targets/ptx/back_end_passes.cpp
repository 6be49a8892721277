#include "targets/ptx/back_end_passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridkiln::ptx {
namespace {

/// Straight-line strength reduction is quadratic in a function's length.
constexpr unsigned maxInstructionsToReduce = 600;
/// N-ary reassociation analyses every loop, each time looking at all the loops before it.
constexpr unsigned maxBlocksToReassociate = 128;

/// `(i + 1) * stride`, as unrolling leaves it. ptxas finds the other strength reductions itself.
bool isSteppedProduct(const Instruction &instruction) {
  return match(&instruction, m_c_Mul(m_AddLike(m_Value(), m_ConstantInt()), m_Unless(m_Constant())));
}

bool gainsFromStrengthReduction(const Module &module) {
  return all_of(module, [](const Function &f) { return f.getInstructionCount() <= maxInstructionsToReduce; }) &&
         any_of(module, [](const Function &f) { return count_if(instructions(f), isSteppedProduct) > 1; });
}

} // namespace

SmallVector<StringRef> passesToSkip(const Module &module) {
  // These lengthen live ranges, and cost registers.
  SmallVector<StringRef> skipped = {"machine-sink", "loop-reduce", "early-machinelicm"};
  // ptxas places constants and blocks itself.
  skipped.append({"consthoist", "block-placement", "early-tailduplication"});
  if (!gainsFromStrengthReduction(module)) skipped.push_back("slsr");
  if (any_of(module, [](const Function &f) { return f.size() > maxBlocksToReassociate; }))
    skipped.push_back("nary-reassociate");
  if (module.debug_compile_units().empty()) skipped.append({"livedebugvalues", "removeredundantdebugvalues"});
  return skipped;
}

} // namespace gridkiln::ptx
