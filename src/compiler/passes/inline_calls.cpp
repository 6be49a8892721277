// LLVM's inliner simplifies every function and then weighs every call, which takes most of the optimizer's time on
// unoptimized input and is quadratic in the length of a call chain. Here the decision is by size alone. A function with
// one caller is left untouched until it is moved into that caller, so each instruction is copied and simplified once.

#include "compiler/passes/inline_calls.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// In instructions: a body no larger than the call's own cost, the most that copies of one function may add, and the
/// most that copies may add to one caller.
constexpr std::size_t trivialSize = 20;
constexpr std::size_t growthByLevel[] = {0, 1000, 16000, 32000};
constexpr std::size_t forcedSize = 10000;
constexpr std::size_t callerGrowth = 200000;
/// Simplifying can turn an indirect call into a direct one.
constexpr unsigned maxRounds = 6;

/// Whether the callee's arithmetic would treat denormals differently inside the caller. A library follows its caller.
bool changesDenormals(const CallBase &call, const Function &callee) {
  const fltSemantics &single = APFloat::IEEEsingle();
  return callee.getDenormalMode(single) != call.getFunction()->getDenormalMode(single) &&
         !callee.hasFnAttribute(libraryAttribute) && !call.hasFnAttr(Attribute::AlwaysInline) &&
         any_of(instructions(callee), [](const Instruction &i) { return isa<FPMathOperator>(i); });
}

class Inliner {
public:
  Inliner(const InlinePolicy &policy, FunctionAnalysisManager &analyses) : policy(policy), analyses(analyses) {}

  void run(Module &module, function_ref<void(Function &)> simplify) {
    SmallVector<WeakVH> calleesFirst;
    {
      CallGraph graph(module);
      for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
        for (const CallGraphNode *node : *component)
          if (Function *function = node->getFunction(); function && !function->isDeclaration()) {
            if (component.hasCycle()) recursive.insert(function);
            calleesFirst.emplace_back(function);
          }
    }
    for (const WeakVH &handle : calleesFirst) {
      auto *const function = cast_or_null<Function>(handle);
      if (!function || movesIntoCaller(*function)) continue;
      std::size_t budget = callerGrowth;
      for (unsigned round = 0; round < maxRounds; ++round) {
        if (!inlineInto(*function, budget) && (round != 0 || !policy.simplifyAll)) break;
        analyses.clear(*function, "");
        simplify(*function);
      }
    }
  }

private:
  bool mayInline(const CallBase &call, Function &callee) {
    if (callee.isDeclaration() || call.isNoInline() || recursive.contains(&callee) || call.getFunction() == &callee)
      return false;
    if (callee.isInterposable()) return false;
    if (policy.level == 0 && !call.hasFnAttr(Attribute::AlwaysInline)) return false;
    if (changesDenormals(call, callee)) return false;
    const bool entersLibrary =
        callee.hasFnAttribute(libraryAttribute) && !call.getFunction()->hasFnAttribute(libraryAttribute);
    return !policy.keepLargeLibraryCalls || !entersLibrary || callee.getInstructionCount() <= trivialSize;
  }

  bool movesIntoCaller(Function &function) {
    const auto *call =
        function.hasLocalLinkage() && function.hasOneUse() ? dyn_cast<CallBase>(function.user_back()) : nullptr;
    // A library function's size is judged after its own callees are in it.
    if (policy.keepLargeLibraryCalls && function.hasFnAttribute(libraryAttribute)) return false;
    return call && call->getCalledFunction() == &function && mayInline(*call, function) &&
           isInlineViable(function).isSuccess();
  }

  /// Its size if it is worth copying. Decided once, so that all of its calls fare alike.
  std::optional<std::size_t> copyCost(Function &callee) {
    const auto [entry, isNew] = costs.try_emplace(&callee);
    if (isNew && isInlineViable(callee).isSuccess()) {
      const std::size_t size = callee.getInstructionCount();
      if (size <= trivialSize || size * (callee.getNumUses() - 1) <= growthByLevel[policy.level] ||
          (callee.hasFnAttribute(Attribute::AlwaysInline) && size <= forcedSize))
        entry->second = size;
    }
    return entry->second;
  }

  bool inlineInto(Function &caller, std::size_t &budget) {
    // Taken from the back: splitting a block then moves only what lies between two calls.
    SmallVector<std::pair<CallBase *, unsigned>> calls;
    for (Instruction &instruction : instructions(caller))
      if (auto *call = dyn_cast<CallBase>(&instruction)) calls.emplace_back(call, 0);
    bool changed = false;
    while (!calls.empty()) {
      const auto [call, copyDepth] = calls.pop_back_val();
      Function *const callee = call->getCalledFunction();
      if (!callee || !mayInline(*call, *callee)) continue;
      const bool moves = movesIntoCaller(*callee);
      if (!moves) {
        // A function that is passed itself as an argument recurses where the call graph cannot see it.
        const std::optional<std::size_t> cost = copyDepth < 64 ? copyCost(*callee) : std::nullopt;
        if (!cost || (*cost > trivialSize && *cost > budget)) continue;
        if (*cost > trivialSize || copyDepth != 0) {
          if (budget == 0) continue;
          budget -= std::min(budget, *cost);
        }
      }
      InlineFunctionInfo inlined;
      if (!InlineFunction(*call, inlined, /*MergeAttributes=*/true).isSuccess()) continue;
      changed = true;
      for (CallBase *exposed : inlined.InlinedCallSites) calls.emplace_back(exposed, copyDepth + !moves);
      if (callee->hasLocalLinkage() && callee->use_empty()) {
        analyses.clear(*callee, "");
        costs.erase(callee);
        callee->eraseFromParent();
      }
    }
    return changed;
  }

  const InlinePolicy &policy;
  FunctionAnalysisManager &analyses;
  DenseSet<const Function *> recursive;
  DenseMap<const Function *, std::optional<std::size_t>> costs;
};

} // namespace

void inlineCalls(Module &module, const InlinePolicy &policy, FunctionAnalysisManager &analyses,
                 function_ref<void(Function &)> simplify) {
  Inliner(policy, analyses).run(module, simplify);
}

} // namespace gridkiln::compiler
