// Which jobs share an entry. A hook counts the compiles.
#include "cache_test.h"
#include "gridkiln/jit.h"
#include "support/files.h"

#include <atomic>
#include <thread>

namespace fs = std::filesystem;

namespace gridkiln {
namespace {

constexpr const char *twoKernels = R"(
target triple = "nvptx64-nvidia-cuda"
@count = addrspace(1) externally_initialized global i32 0
declare i32 @amount()
define ptx_kernel void @add() {
  %amount = call i32 @amount()
  atomicrmw add ptr addrspace(1) @count, i32 %amount monotonic
  ret void
}
define ptx_kernel void @"do.nothing"(i8 %unused) "nvvm.maxntid"="64" { ret void }
)";

class Key : public CacheTest {
protected:
  bool compiles(const Job &variant) {
    const int before = count;
    compile(variant);
    return count != before;
  }

  std::atomic<int> count = 0;
  Job job = {.source = {"a.ll", twoKernels},
             .target = "sm_90",
             .libraries = {{"b.ll", "define i32 @amount() { ret i32 1 }"}},
             .hooks = {.afterStage = [this](std::string_view stage, const auto &) { count += stage == "load"; }},
             .cacheKey = fresh()};
};

TEST_F(Key, AHitIsTheSameArtifact) {
  for (const char *target : {"sm_90", "cpu", ""}) {
    job.target = target;
    const Artifact first = compile(job);
    count = 0;
    EXPECT_TRUE(compile(job) == first);
    EXPECT_EQ(count, 0);
  }
}

TEST_F(Key, CoversEveryPartOfTheJob) {
  const std::vector<void (*)(Job &)> changes = {
      [](Job &) {},
      [](Job &j) { j.source.bytes += "\n"; },
      [](Job &j) { j.source.name = "folder/a.ll"; },
      [](Job &j) { j.target = "sm_80"; },
      [](Job &j) { j.kernel = "add"; },
      [](Job &j) { j.libraries[0].bytes = "define i32 @amount() { ret i32 2 }"; },
      [](Job &j) { j.libraries[0].name = "c.ll"; },
      [](Job &j) { j.libraries.push_back(j.libraries[0]); },
      [](Job &j) { j.options.optimizationLevel = 0; },
      [](Job &j) { j.options.format = Format::Llvm; },
      [](Job &j) { j.options.debugInfo = DebugInfo::Lines; },
      [](Job &j) { j.options.fastMath = true; },
      [](Job &j) { j.options.flushDenormals = true; },
      [](Job &j) { j.options.approximateSqrt = true; },
      [](Job &j) { j.options.fuseMultiplyAdd = true; },
      [](Job &j) { j.options.bounds.maxThreads = 32; },
      [](Job &j) { j.options.bounds.exactBlock = {32, 1, 1}; },
      [](Job &j) { j.options.bounds.exactBlock = {1, 32, 1}; },
      [](Job &j) { j.options.bounds.maxRegisters = 32; },
      [](Job &j) { j.options.ptxVersion = 85; },
      [](Job &j) { j.options.reportFaults = true; },
      [](Job &j) { j.cacheKey += "2"; },
  };
  for (const auto &change : changes) {
    Job variant = job;
    change(variant);
    EXPECT_TRUE(compiles(variant)) << "change " << &change - changes.data();
    EXPECT_FALSE(compiles(variant));
  }
}

TEST_F(Key, CoversTheToolkitsFiles) {
  set("CUDA_HOME", scratch);
  EXPECT_TRUE(compiles(job));
  for (const fs::path &file : {scratch / "bin/ptxas", scratch / "nvvm/libdevice/libdevice.10.bc"})
    for (const char *content : {"one", "two"}) {
      fs::create_directories(file.parent_path());
      support::writeFile(file, content);
      EXPECT_TRUE(compiles(job)) << file;
      EXPECT_FALSE(compiles(job));
    }
}

TEST_F(Key, CoversTheLlcProgram) {
  job.options.llc = scratch / "llc";
  for (const std::string output : {"one", "two"}) {
    support::writeFile(job.options.llc, "#!/bin/sh\nfor last; do :; done; printf " + output + " > \"$last\"");
    fs::permissions(job.options.llc, fs::perms::owner_all);
    EXPECT_EQ(compile(job).code, output);
    EXPECT_FALSE(compiles(job));
  }
}

TEST_F(Key, SomeJobsAreNeverCached) {
  Job unkeyed = job, unwilling = job;
  unkeyed.cacheKey = "";
  unwilling.cache = false;
  for (int round = 0; round < 2; ++round) EXPECT_TRUE(compiles(unkeyed) && compiles(unwilling));
  set("GRIDKILN_NO_CACHE", "1");
  EXPECT_TRUE(compiles(job) && compiles(job));
  EXPECT_FALSE(fs::exists(folder));
}

TEST_F(Key, AHandleLoadsOnceForAllThreads) {
  job.target = "";
  job.cache = false;
  const JobHandle handle(job);
  const Device device("cpu");
  std::vector<std::jthread> threads(8);
  for (std::jthread &thread : threads) thread = std::jthread([=] { handle.function(device, "add")({.block = 2}); });
  threads.clear();
  EXPECT_EQ(count, 1);
  EXPECT_EQ(handle.module(device).global("count").read<int>(), std::vector{16});
  EXPECT_EQ(&handle.function(device, "add"), &JobHandle(handle).function(device, "add"));
  EXPECT_EQ(handle.function(device, "do.nothing").maxBlockSize(), 64U);
  EXPECT_ERROR(Usage, "the kernels are add, do.nothing", handle.function(device, "sum"));
  EXPECT_ERROR(Usage, "name the kernel", handle.function(device));
  EXPECT_TRUE(handle.artifact() == compile(job));
}

TEST_F(Key, AHandleFindsAKernelByItsNameExpression) {
  const JobHandle handle({.source = {"fill.cu", "template <int N> __global__ void fill(int *out) { *out = N; }"},
                          .cuda = {.nameExpressions = {"fill<3>", "fill<4>"}}});
  const Device device("cpu");
  const Buffer out(device, sizeof(int));
  for (const int value : {3, 4, 3}) {
    handle.function(device, "fill<" + std::to_string(value) + ">")({}, out);
    EXPECT_EQ(out.read<int>(), std::vector{value});
  }
  EXPECT_EQ(&handle.function(device, "fill<3>"), &handle.function(device, "fill<3>"));
}

TEST_F(Key, AHandleTriesAgainAfterAFailure) {
  const Source library = job.libraries[0];
  std::optional<Source> answer;
  job.libraries.clear();
  job.hooks.resolve = [&](std::string_view) { return answer; };
  const JobHandle handle(job);
  EXPECT_ERROR(Input, "amount", handle.artifact());
  answer = library;
  EXPECT_EQ(handle.artifact().kernels.size(), 2U);
}

} // namespace
} // namespace gridkiln
