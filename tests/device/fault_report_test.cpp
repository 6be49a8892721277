#include "library_test.h"

#include <gmock/gmock.h>

namespace gridkiln {
namespace {

using testing::ElementsAre;

const LibrarySource faults("reportedFaults",
#include "faults.inc"
                           , {{"beforeGridBarrier", "grid", {"spirv64"}},
                              {"beforeSignal", "forward progress", {"spirv64"}},
                              {"beforeCountedBarrier", "bar.sync"}});

Diagnostic faultOf(const Device &device) {
  try {
    device.synchronize();
  } catch (const Error &error) {
    EXPECT_EQ(error.kind(), ErrorKind::Fault);
    EXPECT_EQ(error.diagnostics().size(), 1U) << error.what();
    return error.diagnostics().front();
  }
  return {.message = "no fault"};
}

TEST_P(LibraryTest, ReportsEachKindOfFaultOnceWithItsThreadAndLine) {
  const struct {
    const char *cause, *file;
    unsigned line;
  } ways[] = {{"trap", "faults.cu", 100},
              {"panic in frontEndPanic", "faults.cu", 101},
              {"assertion 'x < y' failed in helper", "other.cu", 9},
              {"no\tway \1", "faults.cu", 103},
              {"assertion failed: way is not 4", "faults.cu", 104},
              {"index -3 is out of bounds for length 8", "faults.cu", 105},
              {"trap in thrower", "faults.cu", 106},
              {"trap in thrower", "faults.cu", 107},
              {"trap", "faults.cu", 108}};
  const LaunchConfig shape = {.grid = {1, 3}, .block = 64};
  for (const int level : {0, 2}) {
    const Function fail = load(faults, "fail", level);
    for (int way = 0; const auto &[cause, file, line] : ways) {
      fail(shape, way++, zeros<std::int64_t>(1));
      const Diagnostic fault = faultOf(device);
      EXPECT_EQ(fault.message, std::string("kernel 'fail' faulted in block (0, 2, 0), thread (37, 0, 0): ") + cause);
      EXPECT_EQ(fault.location.file, file) << cause;
      EXPECT_EQ(fault.location.line, line) << cause;
      EXPECT_NO_THROW(device.synchronize());
    }
    const Buffer count = zeros<std::int64_t>(1);
    fail(shape, -1, count);
    EXPECT_THAT(count.read<std::int64_t>(), ElementsAre(3 * 64));
  }
}

TEST_P(LibraryTest, ReportsOneFaultOfManyThreadsAndLaunches) {
  const Function allFail = load(faults, "allFail");
  const Stream stream(device);
  for (int round = 0; round < 3; ++round) stream.launch(allFail, {.grid = 40, .block = 128});
  EXPECT_ERROR(Fault, "assertion failed: everywhere", stream.record().synchronize());
  EXPECT_NO_THROW(device.synchronize());
}

TEST_P(LibraryTest, ReleasesThreadsThatWaitForOneThatFailed) {
  for (const char *name : {"beforeBarriers", "beforeGridBarrier"}) {
    if (refuses(faults, name)) continue;
    const LaunchConfig shape = {.grid = 3, .block = 64, .cooperative = device.properties().cooperativeLaunch};
    for (const int level : {0, 2}) {
      const Function kernel = load(faults, name, level);
      // The first thread of a block is the one that arrives at the grid's barrier.
      for (const std::uint32_t failing : {5U, 64U}) {
        kernel(shape, failing, zeros<std::uint32_t>(192));
        EXPECT_ERROR(Fault, "before the barriers", device.synchronize());
      }
      const Buffer out = zeros<std::uint32_t>(192);
      kernel(shape, 1000, out);
      EXPECT_EQ(out.read<std::uint32_t>(), std::vector<std::uint32_t>(192, 1));
    }
  }
}

TEST_P(LibraryTest, ReleasesThreadsThatSpinOnOneThatFailed) {
  if (refuses(faults, "beforeSignal")) return;
  const LaunchConfig shape = {.grid = 3, .block = 64, .cooperative = true};
  for (const int level : {0, 2}) {
    const Function beforeSignal = load(faults, "beforeSignal", level);
    beforeSignal(shape, 0, zeros<std::uint32_t>(1));
    EXPECT_ERROR(Fault, "before the signal", device.synchronize());
    beforeSignal(shape, 1000, zeros<std::uint32_t>(1));
    EXPECT_NO_THROW(device.synchronize());
  }
}

TEST_P(LibraryTest, ReportsFromRecursiveVariadicAndAddressTakenFunctions) {
  for (const int level : {0, 2}) {
    const Function throughPointers = load(faults, "throughPointers", level);
    const Buffer out = zeros<std::int64_t>(1);
    const auto result = [&](const Function &kernel, auto... arguments) {
      kernel({}, arguments..., out);
      return out.read<std::int64_t>()[0];
    };
    EXPECT_EQ(result(throughPointers, 0, std::int64_t{4}, 2), 1015);
    EXPECT_EQ(result(throughPointers, 1, std::int64_t{40}, 2), 1080);
    EXPECT_ERROR(Fault, "kernel 'throughPointers' faulted in block (0, 0, 0), thread (0, 0, 0): index 40 is out",
                 result(throughPointers, 0, std::int64_t{40}, 2));
    throughPointers({}, 1, std::int64_t{1}, 3, out);
    EXPECT_THAT(faultOf(device).message, testing::EndsWith("two values"));
    EXPECT_EQ(result(load(faults, "sharesTable", level)), 42);
    EXPECT_EQ(result(load(faults, "readConstructed", level)), 3);
  }
}

// On the CPU alone, since the trap would end a GPU's context for the tests that follow.
TEST(FaultReports, EndInATrapWhereAnExitWouldLeaveThreadsWaiting) {
  const Options options = {.format = Format::Llvm, .reportFaults = true};
  const Artifact ptx =
      compile({.source = faults, .target = "sm_90", .kernel = "beforeCountedBarrier", .options = options});
  const Device cpu("cpu");
  const Function kernel = compileAndLoad(cpu, {.source = {"ptx.ll", ptx.code}}).function();
  for (const char *part :
       {"thread (32, 0, 0): assertion failed: before the counted barrier", "thread (32, 0, 0): trap"}) {
    kernel({.block = 64}, 1);
    EXPECT_ERROR(Fault, part, cpu.synchronize());
  }
}

TEST(FaultReports, AddTheStateOnlyWhereAskedAndNeeded) {
  const auto kernelOf = [](const char *name, bool reportFaults) {
    const Job job = {.source = faults, .target = "sm_90", .kernel = name, .options = {.reportFaults = reportFaults}};
    return compile(job).kernels.at(0);
  };
  EXPECT_TRUE(kernelOf("fail", true).takesState);
  EXPECT_FALSE(kernelOf("fail", true).takesSeed);
  EXPECT_EQ(kernelOf("fail", true).parameters, kernelOf("fail", false).parameters);
  EXPECT_FALSE(kernelOf("fail", false).takesState);
  EXPECT_FALSE(kernelOf("cannotFail", true).takesState);
}

} // namespace
} // namespace gridkiln
