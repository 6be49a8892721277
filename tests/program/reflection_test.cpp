#include "program_test.h"

#include <thread>

namespace gridkiln {
namespace {

const Job twice = {.source = {"twice.cu", R"(
  __device__ int helper(int x) { return x + __CUDA_ARCH__; }
  __global__ void twice(int *x) { *x = helper(*x); }
  __global__ void other() {})"}};

TEST_P(ProgramTest, ShowsEveryStage) {
  const Reflection kernel = Program(device, twice).kernel("twice").reflect();
  EXPECT_THAT(kernel.code("source"), AllOf(HasSubstr("alloca"), HasSubstr("helper")));
  for (const std::string &stage : stages()) EXPECT_THAT(kernel.code(stage), HasSubstr("@_Z5twicePi(")) << stage;
  EXPECT_THAT(kernel.code("llvm"), Not(AnyOf(HasSubstr("alloca"), HasSubstr("helper"), HasSubstr("other"))));
  EXPECT_THAT(kernel.code("asm", "sm_80"), AllOf(HasSubstr(".target sm_80"), HasSubstr(", 800;")));
  EXPECT_THAT(kernel.code("obj", "cpu"), HasSubstr("\177ELF"));
  EXPECT_ERROR(Usage, "the stages are source, load", kernel.code("ptx"));
  EXPECT_ERROR(Usage, "unknown target", kernel.code("load", "sm_1"));
}

TEST(Reflection, ShowsTheStagesBeforeAnError) {
  const Reflection job({.source = {"k.cu", "__device__ void f(); __global__ void k() { f(); }"}});
  EXPECT_THAT(job.code("cleanup"), HasSubstr("call void @_Z1fv"));
  EXPECT_ERROR(Input, "k.cu:1", job.code("asm"));
}

TEST(CompileObserver, SeesEachJobInItsScope) {
  std::vector<std::string> seen;
  {
    const CompileObserver observer([&](const CompileEvent &event) {
      seen.push_back(event.error ? event.error->what() : event.reflection.code("asm", "sm_86"));
    });
    const JobCounts inner;
    compile(twice);
    EXPECT_ERROR(Input, "", compile({.source = {"bad.ll", "nonsense"}}));
    EXPECT_EQ(inner.backEnd, 2);
    EXPECT_EQ(inner.failed, 1);
    EXPECT_EQ(inner.cached, 0);
  }
  compile(twice);
  EXPECT_THAT(seen, ElementsAre(HasSubstr(".target sm_86"), HasSubstr("bad.ll:1")));
}

TEST(CompileObserver, SeesOtherThreadsOnlyWhenAsked) {
  int everywhere = 0;
  const CompileObserver process([&](const CompileEvent &) { ++everywhere; }, CompileObserver::Scope::Process);
  const JobCounts here;
  std::thread([] { compile(twice); }).join();
  EXPECT_EQ(here.backEnd, 0);
  Program(Device("cpu"), twice).kernelAsync("twice").wait();
  EXPECT_EQ(here.frontEnd + here.backEnd, 2);
  EXPECT_EQ(everywhere, 3);
}

TEST(CompileObserver, MayEndBeforeTheBackgroundWorkThatItSaw) {
  int calls = 0, callsAtEnd = 0;
  std::vector<std::future<Launcher>> kernels(6);
  {
    const CompileObserver observer([&](const CompileEvent &) { ++calls; });
    for (auto &kernel : kernels) kernel = Program(Device("cpu"), twice).kernelAsync("twice");
    kernels.front().wait();
  }
  callsAtEnd = calls;
  for (auto &kernel : kernels) kernel.get();
  EXPECT_GE(callsAtEnd, 2);
  EXPECT_EQ(calls, callsAtEnd);
}

} // namespace
} // namespace gridkiln
