#pragma once

#include "runtime/drivers/driver.h"
#include "runtime/drivers/opencl/context.h"

#include <set>
#include <shared_mutex>

namespace gridkiln::opencl {

/// A device's shared virtual memory. A kernel may hold the address of any block, in a struct or in another block,
/// and OpenCL lets it use only those that it was told of. So each is told of all.
class Allocator {
public:
  Allocator(Context &context, driver::Device &device)
      : context(context), device(device), needsLists((context.capabilities.svm & svmSystem) == 0) {}

  /// Null when it does not fit.
  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory);
  std::uint64_t availableBytes();

  /// Tells a kernel of every block, unless its `generation` is still current. Queue it before the lock is dropped.
  std::shared_lock<std::shared_mutex> expose(_cl_kernel *kernel, std::uint64_t &generation);

private:
  void release(void *block, std::size_t bytes);

  Context &context;
  driver::Device &device;
  const bool needsLists; ///< A device that reaches all of the host's memory needs none.
  std::shared_mutex mutex;
  std::set<void *> blocks;
  std::uint64_t allocatedBytes = 0;
  std::uint64_t changes = 0;
  std::once_flag placeholderMade;
  std::shared_ptr<void> placeholder;
};

} // namespace gridkiln::opencl
