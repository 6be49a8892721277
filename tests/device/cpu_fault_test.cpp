// Faults that would end a CUDA context, or hang a GPU, and that the CPU device survives.
#include "builds.h"

namespace gridkiln {
namespace {

const TestSource faults("faults", R"(
define internal i32 @descend(ptr %above) noinline {
  %slot = alloca [100 x i32]
  store volatile ptr %above, ptr %slot
  %below = call i32 @descend(ptr %slot)
  %own = load volatile i32, ptr %slot
  %sum = add i32 %below, %own
  ret i32 %sum
}

; Between two barriers, thread 37 of block 5 goes wrong in the way that `kind` chooses.
define ptx_kernel void @fail(ptr %counts, i32 %kind, ptr %wild, i32 %zero) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %isThread = icmp eq i32 %thread, 37
  %isBlock = icmp eq i32 %block, 5
  %isChosen = and i1 %isThread, %isBlock
  %choice = select i1 %isChosen, i32 %kind, i32 0
  switch i32 %choice, label %done [ i32 1, label %trap  i32 2, label %store  i32 3, label %overflow
                                    i32 4, label %divide  i32 5, label %free  i32 6, label %call
                                    i32 7, label %endless  i32 8, label %mask ]
trap:
  call void @llvm.trap()
  unreachable
store:
  store volatile i32 1, ptr %wild
  br label %done
overflow:
  call i32 @descend(ptr %counts)
  br label %done
divide:
  %quotient = udiv i32 %thread, %zero
  store volatile i32 %quotient, ptr %counts
  br label %done
free:
  call void @free(ptr %counts)
  br label %done
call:
  call void %wild()
  br label %done
mask:
  call void @llvm.nvvm.bar.warp.sync(i32 1)
  br label %done
endless:
  br label %endless
done:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  atomicrmw add ptr %counts, i32 1 monotonic
  ret void
}

declare void @free(ptr))");

TEST(CpuDevice, KeepsWorkingAfterEveryKindOfFault) {
  installCrashHandlers();
  const Device device("cpu");
  const std::string causes[] = {
      "trap",        "invalid memory access at 0x40", "stack overflow",   "integer division by",
      "it freed an", "invalid memory access at 0x40", "it entered a loop"};
  forEachBuild(device, faults, "fail", [&](const Function &kernel) {
    const Buffer counts(device, 4);
    const auto run = [&](int kind) {
      counts.write(std::array{0});
      kernel({.grid = 20, .block = 64}, counts, kind, reinterpret_cast<void *>(0x40), 0);
      return counts.read<int>().front();
    };
    for (int kind = 1; kind <= std::ssize(causes); ++kind) {
      EXPECT_ERROR(Fault, "block (5, 0, 0), thread (37, 0, 0): " + causes[kind - 1], run(kind));
      EXPECT_EQ(run(0), 20 * 64);
    }
  });
}

// AMD's pipeline drops the mask, so this is not among the others.
TEST(CpuDevice, ReportsAMaskThatLacksItsOwnLane) {
  const Device device("cpu");
  const Function kernel = compileAndLoad(device, {.source = faults}).function();
  kernel({.grid = 20, .block = 64}, Buffer(device, 4), 8, static_cast<void *>(nullptr), 0);
  EXPECT_ERROR(Fault, "block (5, 0, 0), thread (37, 0, 0): the mask of a", device.synchronize());
}

TEST(CpuDevice, RefusesAnImageThatIsCutShortOrNewer) {
  const Device device("cpu");
  const Artifact whole = compile({.source = faults, .target = "cpu", .options = {.format = Format::Object}});
  Artifact changed = whole;
  changed.code[changed.code.size() - 12] += 1;
  EXPECT_ERROR(Input, "another version", Module(device, changed));
  for (std::size_t size = 0; size < whole.code.size(); size += 97) {
    changed.code = whole.code.substr(0, size);
    EXPECT_ERROR(Input, "not an image", Module(device, changed));
  }
}

} // namespace
} // namespace gridkiln
