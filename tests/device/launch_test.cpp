#include "device_test.h"

namespace gridkiln {
namespace {

const TestSource parameters("parameters", R"(
%Pair = type { i16, double }

define ptx_kernel void @add(i8 %small, ptr byval(%Pair) align 8 %pair, float %single, ptr %out) {
  %first = load i16, ptr %pair
  %at = getelementptr %Pair, ptr %pair, i32 0, i32 1
  %second = load double, ptr %at
  %a = sitofp i8 %small to double
  %b = sitofp i16 %first to double
  %c = fpext float %single to double
  %ab = fadd double %a, %b
  %abc = fadd double %ab, %c
  %sum = fadd double %abc, %second
  store double %sum, ptr %out
  ret void
}

define ptx_kernel void @bounded() "nvvm.maxntid"="64" { ret void }
define ptx_kernel void @exact() "nvvm.reqntid"="8,4" { ret void }
define ptx_kernel void @empty() { ret void }
)");

// Each thread counts itself in a cell of its own.
const TestSource shape("shape", R"(
define ptx_kernel void @shape(ptr %cells) {
  %tx = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %ty = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %tz = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %bx = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %by = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %bz = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
  %at = getelementptr [3 x [2 x [7 x [6 x [5 x i32]]]]], ptr %cells, i32 %bz, i32 %by, i32 %bx, i32 %tz, i32 %ty, i32 %tx
  atomicrmw add ptr %at, i32 1 monotonic
  ret void
})");

// Reverses `count` words through shared memory, with 256 threads.
const TestSource reverse("reverse", R"(
@tile = external addrspace(3) global [0 x i32], align 16

define ptx_kernel void @reverse(ptr %data, i32 %count) {
entry:
  %first = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %last = sub i32 %count, 1
  br label %in
in:
  %i = phi i32 [ %first, %entry ], [ %i.next, %in ]
  %from = getelementptr i32, ptr %data, i32 %i
  %value = load i32, ptr %from
  %mirrored = sub i32 %last, %i
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 %mirrored
  store i32 %value, ptr addrspace(3) %slot
  %i.next = add i32 %i, 256
  %i.more = icmp ult i32 %i.next, %count
  br i1 %i.more, label %in, label %between
between:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %out
out:
  %j = phi i32 [ %first, %between ], [ %j.next, %out ]
  %held = getelementptr i32, ptr addrspace(3) @tile, i32 %j
  %result = load i32, ptr addrspace(3) %held
  %to = getelementptr i32, ptr %data, i32 %j
  store i32 %result, ptr %to
  %j.next = add i32 %j, 256
  %j.more = icmp ult i32 %j.next, %count
  br i1 %j.more, label %out, label %done
done:
  ret void
})");

// No thread ends before all have begun.
const TestSource meet("meet", R"(
define ptx_kernel void @meet(ptr %arrived, i32 %all) {
  atomicrmw add ptr %arrived, i32 1 seq_cst
  br label %wait
wait:
  %seen = load atomic i32, ptr %arrived acquire, align 4
  %complete = icmp eq i32 %seen, %all
  br i1 %complete, label %done, label %wait
done:
  ret void
})",
                      {{"meet", "forward progress", {"spirv64"}}});

const TestSource clusters("clusters", R"(
define ptx_kernel void @clusters(ptr %ranks) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
  %at = getelementptr i32, ptr %ranks, i32 %block
  store i32 %rank, ptr %at
  ret void
})");

const TestSource counter("counter", R"(
@count = addrspace(1) externally_initialized global i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @setUp, ptr null }]

define internal void @setUp() {
  atomicrmw add ptr addrspace(1) @count, i32 40 monotonic
  ret void
}

define ptx_kernel void @step() {
  atomicrmw add ptr addrspace(1) @count, i32 1 monotonic
  ret void
})");

// The first address is in a struct, and the second in the memory that it points to.
const TestSource chase("chase", R"(
define ptx_kernel void @chase({ i8, ptr } %holder) {
  %first = extractvalue { i8, ptr } %holder, 1
  %second = load ptr, ptr %first
  %value = extractvalue { i8, ptr } %holder, 0
  store i8 %value, ptr %second
  ret void
})");

struct Pair {
  std::int16_t first;
  double second;
};

TEST_P(DeviceTest, ArgumentsArriveByValue) {
  const Function add = load(parameters).function("add");
  const Buffer out = zeros<double>(1);
  add({}, std::int8_t{-1}, Pair{20, 0.25}, 300.0F, out);
  EXPECT_EQ(out.read<double>(), std::vector{319.25});
  add({}, true, Pair{}, 1.0F, out.data());
  EXPECT_EQ(out.read<double>(), std::vector{2.0});
}

TEST_P(DeviceTest, KernelsFollowAddressesInStructsAndBuffers) {
  const Function function = load(chase).function();
  for (const char value : {3, 4}) {
    const Buffer out = zeros<char>(2), table = Buffer::from(device, std::array{out.slice(1, 1).data()});
    const struct {
      char value;
      void *table;
    } holder = {value, table.data()};
    function({}, holder);
    EXPECT_EQ(out.read<char>(), (std::vector<char>{0, value}));
  }
}

TEST_P(DeviceTest, WrongArgumentsAreNamed) {
  const Function add = load(parameters).function("add");
  const Buffer out = zeros<double>(1);
  EXPECT_ERROR(Usage, "cannot launch 'add': it takes 4 arguments (i8 small, ", add({}, true));
  EXPECT_ERROR(Usage, "but was given 5", add({}, true, Pair{}, 1.0F, out, out));
  EXPECT_ERROR(Usage, "parameter 0 'small' is i8 (1 bytes), but was given an integer of 4",
               add({}, 1, Pair{}, 1.0F, out));
  EXPECT_ERROR(Usage, "parameter 1 'pair'", add({}, true, out, 1.0F, out));
  EXPECT_ERROR(Usage, "'single' is float (4 bytes), but was given a float of 8", add({}, true, Pair{}, 1.0, out));
  EXPECT_ERROR(Usage, "'single' is float (4 bytes), but was given an integer", add({}, true, Pair{}, 1, out));
}

TEST_P(DeviceTest, WrongShapesNameTheLimit) {
  const Module module = load(parameters);
  const Function empty = module.function("empty");
  EXPECT_ERROR(Usage, "grid 0,1,1 is empty", empty({.grid = 0}));
  EXPECT_ERROR(Usage, "block 1,0,1 is empty", empty({.block = {1, 0}}));
  EXPECT_ERROR(Usage, "grid 1,65536,1 is past the limit of 2147483647,65535,65535", empty({.grid = {1, 65536}}));
  EXPECT_ERROR(Usage, "block 1,1,65 is past the limit of 1024,1024,64", empty({.block = {1, 1, 65}}));
  EXPECT_ERROR(Usage, "a block of 2048 threads is past the limit of 1024", empty({.block = {64, 32}}));
  EXPECT_ERROR(Usage, "shared memory", empty({.sharedBytes = properties.maxSharedBytes + 1}));
  EXPECT_ERROR(Usage, "a cluster of 32 blocks", empty({.grid = 32, .cluster = 32}));
  EXPECT_ERROR(Usage, "the 64 that its launch bounds allow", module.function("bounded")({.block = 65}));
  EXPECT_ERROR(Usage, "require block 8,4,1, not 32,1,1", module.function("exact")({.block = 32}));
}

TEST_P(DeviceTest, UnknownNamesListTheKnownOnes) {
  const Module module = load(parameters);
  EXPECT_ERROR(Usage, "the kernels are add, bounded, exact, empty", module.function("sum"));
  EXPECT_ERROR(Usage, "name the kernel", module.function());
  EXPECT_ERROR(Usage, "no global named 'count'", module.global("count"));
}

TEST_P(DeviceTest, EveryThreadOfTheGridRunsOnce) {
  const std::size_t threads = 2 * 3 * 4 * 5 * 6 * 7;
  const Buffer cells = zeros<int>(threads);
  load(shape).function()({.grid = {2, 3, 4}, .block = {5, 6, 7}}, cells);
  EXPECT_EQ(cells.read<int>(), std::vector(threads, 1));
}

TEST_P(DeviceTest, SuggestedLaunchesKeepToTheBounds) {
  const Module module = load(parameters);
  for (const char *name : {"empty", "bounded", "exact"}) {
    const Function function = module.function(name);
    const LaunchConfig config = function.suggestLaunch(1024);
    const std::uint32_t threads = config.block.x * config.block.y;
    EXPECT_GE(threads, properties.warpSize);
    EXPECT_EQ(config.grid.x, function.occupancy(threads, 1024) * properties.multiprocessors);
    EXPECT_LE(function.occupancy(threads) * threads, properties.maxThreadsPerMultiprocessor);
    EXPECT_EQ(function.occupancy(function.maxBlockSize() + 1), 0U);
    EXPECT_NO_THROW(function(config));
  }
  device.synchronize();
}

TEST_P(DeviceTest, DynamicSharedMemoryGoesUpToTheDevicesLimit) {
  const Function function = load(reverse).function();
  for (const std::uint32_t bytes : {1024U, properties.maxSharedBytes}) {
    std::vector<int> values(bytes / sizeof(int));
    for (std::size_t index = 0; index < values.size(); ++index) values[index] = index;
    const Buffer data = Buffer::from(device, values);
    function({.block = 256, .sharedBytes = bytes}, data, bytes / 4);
    EXPECT_EQ(data.read<int>(), std::vector(values.rbegin(), values.rend()));
  }
}

TEST_P(DeviceTest, CooperativeBlocksAllRunAtOnce) {
  meet.checkRefusal(properties.target, "meet");
  if (!properties.cooperativeLaunch) {
    EXPECT_ERROR(Usage, "has no cooperative launch", load(parameters).function("empty")({.cooperative = true}));
    return;
  }
  const Function function = load(meet).function();
  const std::uint32_t blocks = function.occupancy(32) * properties.multiprocessors;
  const Buffer arrived = zeros<std::uint32_t>(1);
  function({.grid = blocks, .block = 32, .cooperative = true}, arrived, blocks * 32);
  EXPECT_EQ(arrived.read<std::uint32_t>(), std::vector{blocks * 32});
  EXPECT_ERROR(Usage, "a cooperative grid",
               function({.grid = blocks + 1, .block = 32, .cooperative = true}, arrived, 0));
}

TEST_P(DeviceTest, BlocksKnowTheirPlaceInACluster) {
  if (properties.maxClusterBlocks == 1) {
    EXPECT_ERROR(Usage, "a cluster of 4 blocks is past the limit of 1",
                 load(parameters).function("empty")({.grid = 8, .cluster = 4}));
    return;
  }
  const Function function = load(clusters).function();
  const Buffer ranks = zeros<int>(8);
  function({.grid = 8, .cluster = 4}, ranks);
  EXPECT_EQ(ranks.read<int>(), (std::vector{0, 1, 2, 3, 0, 1, 2, 3}));
  EXPECT_ERROR(Usage, "cluster 4,1,1 does not divide grid 6,1,1", function({.grid = 6, .cluster = 4}, ranks));
}

TEST_P(DeviceTest, EachModuleHasItsOwnGlobalsConstructedOnce) {
  const Module first = load(counter);
  const Buffer untouched = load(counter).global("count");
  first.function()({});
  EXPECT_EQ(first.global("count").read<int>(), std::vector{42});
  first.global("count").write(std::array{100});
  first.function()({.block = 5});
  EXPECT_EQ(first.global("count").read<int>(), std::vector{105});
  EXPECT_EQ(untouched.read<int>(), std::vector{41});
  device.defaultStream().fill(first.global("count").slice(1, 1), char{2});
  device.defaultStream().copy(untouched, first.global("count"));
  EXPECT_EQ(untouched.read<int>(), std::vector{2 * 256 + 105});
}

} // namespace
} // namespace gridkiln
