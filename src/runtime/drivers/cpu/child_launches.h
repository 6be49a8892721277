#pragma once

#include "runtime/drivers/cpu/abi.h"
#include "runtime/drivers/cpu/image.h"

#include <mutex>
#include <unordered_map>
#include <vector>

namespace gridkiln::cpu {

/// The kernels that one launch from the host launches in turn. Each runs once its parent's grid is done, and its own
/// children run before its next sibling. That is one of the orders that CUDA allows.
class ChildLaunches {
public:
  struct Child {
    alignas(argumentAlignment) std::array<std::byte, 4096> arguments;
    Launch launch;
  };

  /// Room for the arguments of a launch, or null if too many are waiting.
  void *reserve(const Launch &launch);
  /// Returns 0 or one of CUDA's error codes.
  int queue(const void *arguments, bool isTail);

  /// The one to run now, or null. No grid of this launch may be running.
  std::unique_ptr<Child> takeNext();

private:
  std::mutex mutex;
  std::unordered_map<const void *, std::unique_ptr<Child>> reserved;
  /// Of the running grid, in the order of their launches.
  std::vector<std::unique_ptr<Child>> children, tails;
  /// The last runs first.
  std::vector<std::unique_ptr<Child>> waiting;
};

} // namespace gridkiln::cpu
