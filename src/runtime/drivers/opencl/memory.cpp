#include "runtime/drivers/opencl/memory.h"

#include "runtime/synchronize.h"

namespace gridkiln::opencl {
namespace {

/// More than OpenCL can be asked for.
constexpr std::size_t alignment = 256;

} // namespace

std::shared_ptr<void> Allocator::allocate(std::size_t bytes, Memory memory) {
  const Capabilities &capabilities = context.capabilities;
  if (bytes > capabilities.maxAllocation || bytes + alignment > capabilities.maxAllocation) return nullptr;
  Flags flags = memoryReadWrite;
  if (memory != Memory::Device) flags |= memoryFine | (capabilities.svm & svmAtomics ? memoryAtomics : 0);

  _cl_context *const handle = context.handle();
  std::unique_lock lock(mutex);
  // Drivers hand out more than there is, and fail only when it is used.
  if (bytes > capabilities.properties.memoryBytes - allocatedBytes) return nullptr;
  void *const block = context.api.svmAlloc.call(handle, flags, bytes + alignment, 0);
  if (!block) return nullptr;
  blocks.insert(block);
  allocatedBytes += bytes;
  ++changes;
  lock.unlock();
  const std::uintptr_t aligned = (reinterpret_cast<std::uintptr_t>(block) + alignment - 1) / alignment * alignment;
  return {reinterpret_cast<void *>(aligned), [this, block, bytes](void *) { release(block, bytes); }};
}

void Allocator::release(void *block, std::size_t bytes) {
  {
    const std::lock_guard lock(mutex);
    blocks.erase(block);
    allocatedBytes -= bytes;
    ++changes;
  }
  // Kernels that never use the block were told of it too.
  if (needsLists) runtime::waitQuietly(device);
  context.api.svmFree.call(context.handle(), block);
}

std::uint64_t Allocator::availableBytes() {
  const std::shared_lock lock(mutex);
  return context.capabilities.properties.memoryBytes - allocatedBytes;
}

std::shared_lock<std::shared_mutex> Allocator::expose(_cl_kernel *kernel, std::uint64_t &generation) {
  if (!needsLists) return {};
  // Older drivers refuse an empty list, which would leave the kernel with a stale one.
  std::call_once(placeholderMade, [this] { placeholder = allocate(1, Memory::Device); });
  std::shared_lock lock(mutex);
  if (generation == changes) return lock;
  const std::vector<void *> list(blocks.begin(), blocks.end());
  context.call(context.api.setExecInfo, kernel, kernelSvmPointers, list.size() * sizeof(void *), list.data());
  generation = changes;
  return lock;
}

} // namespace gridkiln::opencl
