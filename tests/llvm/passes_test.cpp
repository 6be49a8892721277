#include "expect_error.h"
#include "gridkiln/llvm.h"
#include "may_leak.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <gmock/gmock.h>

#include <csignal>

namespace gridkiln {
namespace {

using testing::HasSubstr;

struct ActionPass : llvm::PassInfoMixin<ActionPass> {
  std::function<void(llvm::Module &)> action;

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) const {
    action(module);
    return llvm::PreservedAnalyses::none();
  }
};

PassCallback at(ExtensionPoint wanted, const std::function<void(llvm::Module &)> &action) {
  return [=](ExtensionPoint point, llvm::ModulePassManager &passes) {
    if (point == wanted) passes.addPass(ActionPass{.action = action});
  };
}

/// `k(out)` stores `answer()`, which the front end defines in a pass of its own.
Job frontEndJob() {
  llvm::LLVMContext context;
  llvm::Module module("built in memory", context);
  llvm::IRBuilder<> builder(context);
  auto *const kernel =
      llvm::cast<llvm::Function>(module.getOrInsertFunction("k", builder.getVoidTy(), builder.getPtrTy()).getCallee());
  kernel->setCallingConv(llvm::CallingConv::PTX_Kernel);
  builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", kernel));
  builder.CreateStore(builder.CreateCall(module.getOrInsertFunction("answer", builder.getInt32Ty())),
                      kernel->getArg(0));
  builder.CreateRetVoid();
  return {.source = toSource(module), .target = "sm_90"};
}

void defineAnswer(llvm::Module &module) {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", module.getFunction("answer")));
  builder.CreateRet(builder.getInt32(4242));
}

TEST(CallerPasses, LowerAFrontEndsOwnIntrinsic) {
  EXPECT_ERROR(Input, "undefined function 'answer'", compile(frontEndJob()));
  EXPECT_THAT(compile(frontEndJob(), at(ExtensionPoint::Start, defineAnswer)).code, HasSubstr("4242"));
}

TEST(CallerPasses, ReachEveryPointInOrderAtEveryLevel) {
  for (int level = 0; level <= 3; ++level) {
    Job job = frontEndJob();
    job.options.optimizationLevel = level;
    std::vector<int> reached;
    compile(job, [&](ExtensionPoint point, llvm::ModulePassManager &passes) {
      reached.push_back(int(point));
      at(ExtensionPoint::Start, defineAnswer)(point, passes);
    });
    EXPECT_THAT(reached, testing::ElementsAre(0, 1, 2, 3, 4, 5, 6));
  }
}

TEST(CallerPasses, ThatBreakTheIrAreNamed) {
  const auto dropReturn = [](llvm::Module &module) { module.getFunction("k")->back().back().eraseFromParent(); };
  EXPECT_ERROR(Input, "the caller's passes left invalid IR",
               compile(frontEndJob(), at(ExtensionPoint::Loop, dropReturn)));
}

TEST(Recovery, CompilesAgainAfterLlvmAborts) {
  const MayLeak abandonedJob;
  const Artifact before = compile(frontEndJob(), at(ExtensionPoint::Start, defineAnswer));
  const auto abort = [](llvm::Module &) { llvm::report_fatal_error("cannot select"); };
  EXPECT_ERROR(Internal, "stage 'scalar': cannot select", compile(frontEndJob(), at(ExtensionPoint::Scalar, abort)));
  EXPECT_TRUE(compile(frontEndJob(), at(ExtensionPoint::Start, defineAnswer)) == before);
}

TEST(Recovery, CompilesAgainAfterACrashOnceHandlersAreAskedFor) {
  const MayLeak abandonedJob;
  installCrashHandlers();
  const auto crash = [](llvm::Module &) { std::raise(SIGSEGV); };
  EXPECT_ERROR(Internal, "Segmentation fault", compile(frontEndJob(), at(ExtensionPoint::Early, crash)));
  EXPECT_THAT(compile(frontEndJob(), at(ExtensionPoint::Start, defineAnswer)).code, HasSubstr("4242"));
}

} // namespace
} // namespace gridkiln
