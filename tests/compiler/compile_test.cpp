#include "expect_error.h"
#include "gridkiln/compiler.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <future>
#include <random>

namespace gridkiln {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Job jobFor(const std::string &ir) { return {.source = {"kernel.ll", ir}, .target = "sm_90", .cache = false}; }

const std::string callsStep3 = R"(
declare i32 @step3(i32)
define ptx_kernel void @k(ptr %out) {
  %result = call i32 @step3(i32 1)
  store i32 %result, ptr %out
  ret void
})";

/// `stepN(x)` is `stepN-1(10 x + N)`, and `step0(x)` is `x`.
Source step(char digit) {
  const std::string number(1, digit), next = "@step" + std::string(1, char(digit - 1));
  if (digit == '0') return {"step0", "define i32 @step0(i32 %x) { ret i32 %x }"};
  return {"step" + number, "declare i32 " + next + "(i32)\ndefine i32 @step" + number + "(i32 %x) {\n" +
                               "%shifted = mul i32 %x, 10\n%y = add i32 %shifted, " + number + "\n" + "%z = call i32 " +
                               next + "(i32 %y)\nret i32 %z\n}"};
}

TEST(Compile, AsksTheResolverUntilNothingIsMissing) {
  std::vector<std::string> asked;
  Job job = jobFor(callsStep3);
  job.hooks.resolve = [&](std::string_view name) { return step(asked.emplace_back(name).back()); };
  EXPECT_THAT(compile(job).code, HasSubstr("1321"));
  EXPECT_THAT(asked, ElementsAre("step3", "step2", "step1", "step0"));
}

TEST(Compile, ReportsWhatTheResolverLacksWithItsCallChain) {
  int questions = 0;
  Job job = jobFor(callsStep3);
  job.hooks.resolve = [&](std::string_view name) {
    ++questions;
    return name == "step1" ? std::nullopt : std::optional(step(name.back()));
  };
  try {
    compile(job);
    FAIL();
  } catch (const Error &error) {
    ASSERT_EQ(error.diagnostics().size(), 1U);
    const Diagnostic &finding = error.diagnostics().front();
    EXPECT_THAT(finding.message, HasSubstr("undefined function 'step1'"));
    EXPECT_EQ(finding.location.file, "step2");
    std::vector<std::string> chain(finding.callChain.size());
    std::ranges::transform(finding.callChain, chain.begin(), &Frame::function);
    EXPECT_THAT(chain, ElementsAre("step2", "step3", "k"));
  }
  EXPECT_EQ(questions, 3);
}

TEST(Compile, RefusesAnAnswerThatDefinesSomethingElse) {
  Job job = jobFor(callsStep3);
  job.hooks.resolve = [](std::string_view) { return step('0'); };
  EXPECT_ERROR(Input, "does not define and export 'step3'", compile(job));
}

TEST(Compile, PassesOnAHooksException) {
  Job job = jobFor(callsStep3);
  job.hooks.resolve = [](std::string_view) -> Source { throw std::domain_error("from the hook"); };
  EXPECT_THROW(compile(job), std::domain_error);
}

TEST(Compile, MayBeCalledFromAHook) {
  Job job = jobFor("define ptx_kernel void @outer() { ret void }");
  std::vector<std::string> seen;
  job.hooks.afterStage = [&](std::string_view stage, const auto &ir) {
    seen.emplace_back(stage);
    EXPECT_THAT(ir(), HasSubstr("@outer"));
    EXPECT_EQ(compile(jobFor("define ptx_kernel void @inner() { ret void }")).kernels.at(0).name, "inner");
  };
  compile(job);
  EXPECT_EQ(seen, stages());
}

TEST(Compile, RefusesAnUnknownLevel) {
  Job job = jobFor(callsStep3);
  job.options.optimizationLevel = 4;
  EXPECT_ERROR(Usage, "optimization level", compile(job));
}

TEST(Compile, GivesTheSameBytesInAnyOrderAndThread) {
  std::vector<Job> jobs;
  for (const std::string frontEnd : {"julia", "numba", "rust", "zig"})
    for (const std::string kernel : {"saxpy", "block_sum"}) {
      Job &job = jobs.emplace_back(jobFor(""));
      job.source = Source::fromFile("inputs/corpus/" + frontEnd + "_" + kernel + "_ptx.ll");
      job.options.optimizationLevel = jobs.size() % 3 == 0 ? 0 : 2;
      job.options.fastMath = jobs.size() % 5 == 0;
    }
  // The back end numbers calls.
  jobs.push_back(jobFor(R"(
    declare ptr @malloc(i64)
    define ptx_kernel void @k(ptr %out) {
      %block = call ptr @malloc(i64 8)
      store ptr %block, ptr %out
      ret void
    })"));
  std::vector<std::pair<const Job *, Artifact>> expected(jobs.size());
  std::ranges::transform(jobs, expected.begin(), [](const Job &job) { return std::pair(&job, compile(job)); });

  std::vector<std::future<void>> threads(3);
  for (unsigned seed = 0; auto &thread : threads)
    thread = std::async(std::launch::async, [expected, seed = seed++]() mutable {
      std::ranges::shuffle(expected, std::mt19937(seed));
      for (const auto &[job, artifact] : expected) EXPECT_TRUE(compile(*job) == artifact) << job->source.name;
    });
}

} // namespace
} // namespace gridkiln
