#include "device_test.h"

#include <numeric>
#include <random>

namespace gridkiln {
namespace {

const TestSource twice("twice", R"(
define ptx_kernel void @twice(ptr %data) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr i32, ptr %data, i32 %i
  %old = load i32, ptr %at
  %new = shl i32 %old, 1
  store i32 %new, ptr %at
  ret void
})");

TEST_P(DeviceTest, KernelsReachEveryKindOfMemory) {
  const Function function = load(twice).function();
  for (const Memory memory : {Memory::Device, Memory::Pinned, Memory::Unified}) {
    if (memory == Memory::Unified && !properties.unifiedMemory) continue;
    const Buffer buffer = Buffer::from(device, std::array{1, 2, 3}, memory);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 256, 0U);
    function({.block = 3}, buffer);
    EXPECT_EQ(buffer.read<int>(), (std::vector{2, 4, 6}));
    if (memory != Memory::Device) EXPECT_EQ(static_cast<int *>(buffer.data())[2], 6);
  }
}

TEST_P(DeviceTest, ASliceKeepsItsBufferAlive) {
  const Buffer middle = Buffer::from(device, std::array{1, 2, 3, 4}).slice(4, 8);
  load(twice).function()({.block = 1}, middle);
  EXPECT_EQ(middle.read<int>(), (std::vector{4, 3}));
  EXPECT_ERROR(Usage, "does not fit a buffer of 8 bytes", middle.slice(4, SIZE_MAX));
  EXPECT_ERROR(Usage, "at offset 9", middle.slice(9, 0));
}

TEST_P(DeviceTest, WrappedMemoryHoldsItsOwner) {
  auto owner = std::make_shared<Buffer>(Buffer::from(device, std::array{5}));
  const Buffer wrapped = Buffer::wrap(device, owner->data(), owner->size(), Memory::Device, owner);
  owner.reset();
  EXPECT_EQ(wrapped.read<int>(), std::vector{5});
  EXPECT_ERROR(Usage, "null address", Buffer::wrap(device, nullptr, 1));
}

TEST_P(DeviceTest, EmptyBuffersWork) {
  const Stream stream(device);
  const Buffer empty(device, 0);
  stream.fill(empty, 1.0);
  stream.copy(Buffer(stream, 0), empty);
  EXPECT_TRUE(empty.read<int>().empty());
}

TEST_P(DeviceTest, CopiesRunInOrderAndAreChecked) {
  const Stream stream(device);
  std::vector<int> from(1000);
  std::iota(from.begin(), from.end(), 0);
  std::vector<int> to(1000);
  const Buffer first(stream, 4000);
  const Buffer second(device, 4000, Memory::Pinned);
  stream.copy(first, std::as_bytes(std::span(from)));
  stream.copy(second, first);
  stream.copy(std::as_writable_bytes(std::span(to)), second);
  stream.synchronize();
  EXPECT_EQ(to, from);
  EXPECT_ERROR(Usage, "cannot copy 4000 bytes to a place of 8 bytes", stream.copy(first.slice(0, 8), second));
  EXPECT_ERROR(Usage, "overlap", stream.copy(first.slice(0, 8), first.slice(7, 8)));
  EXPECT_ERROR(Usage, "a value of 8 bytes", stream.fill(first.slice(0, 12), 1.0));
}

TEST_P(DeviceTest, FillsAnyPatternAtAnyOffset) {
  std::mt19937 random(1);
  std::vector<std::byte> expected(1024);
  const Buffer buffer = Buffer::from(device, expected);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::byte> pattern(1 + random() % 16);
    for (std::byte &byte : pattern) byte = static_cast<std::byte>(round % 3 == 0 ? round : random());
    const std::size_t offset = random() % 64;
    const std::size_t bytes = pattern.size() * (random() % 60);
    device.defaultStream().fillBytes(buffer.slice(offset, bytes), pattern);
    for (std::size_t at = 0; at < bytes; ++at) expected[offset + at] = pattern[at % pattern.size()];
    ASSERT_EQ(buffer.read<std::byte>(), expected) << "round " << round;
  }
}

TEST_P(DeviceTest, TooLargeABufferIsAnErrorAndTheDeviceGoesOn) {
  for (const std::size_t bytes : {std::size_t{properties.memoryBytes + 1}, SIZE_MAX / 2, SIZE_MAX}) {
    EXPECT_ERROR(OutOfMemory, std::to_string(bytes), Buffer(device, bytes));
    EXPECT_ERROR(OutOfMemory, std::to_string(bytes), Buffer(device.defaultStream(), bytes));
  }
  EXPECT_EQ(Buffer::from(device, std::array{7}).read<int>(), std::vector{7});
}

TEST_P(DeviceTest, ThePoolReusesMemoryInAStreamsOrder) {
  device.trimPool();
  const Function function = load(twice).function();
  const Buffer results = zeros<int>(100);
  {
    const Stream stream(device);
    const Stream other(device);
    const void *address = Buffer(stream, 4).data();
    EXPECT_NE(Buffer(other, 4).data(), address);
    for (int round = 0; round < 100; ++round) {
      const Buffer scratch(stream, 4);
      EXPECT_EQ(scratch.data(), address);
      stream.fill(scratch, round);
      stream.launch(function, {}, scratch);
      stream.copy(results.slice(round * sizeof(int), 4), scratch);
    }
    EXPECT_GT(device.pooledBytes(), 0U);
  }
  EXPECT_EQ(device.pooledBytes(), 0U);
  const std::vector<int> values = results.read<int>();
  for (int round = 0; round < 100; ++round) EXPECT_EQ(values[round], 2 * round);
}

} // namespace
} // namespace gridkiln
