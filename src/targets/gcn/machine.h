#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class TargetMachine;
}

namespace gridkiln::gcn {

struct Architecture {
  llvm::StringRef name;
  unsigned version; ///< As ROCm's libraries count: 9010 for gfx90a.

  /// RDNA has waves of 32 lanes or of 64; CDNA only of 64.
  constexpr bool hasNarrowWaves() const { return version >= 10000; }
  constexpr unsigned defaultLanes() const { return hasNarrowWaves() ? 32 : 64; }
};

inline constexpr Architecture architectures[] = {{"gfx90a", 9010},   {"gfx942", 9402},   {"gfx1030", 10300},
                                                 {"gfx1036", 10306}, {"gfx1100", 11000}, {"gfx1200", 12000},
                                                 {"gfx1201", 12001}};

/// What one job's code is made for.
struct Processor {
  const Architecture *architecture;
  unsigned waveLanes;
  /// The width of the device library's warp functions: a wave, or half of one.
  unsigned warpLanes;
  bool optimizes;
};

std::unique_ptr<llvm::TargetMachine> createMachine(const Processor &processor);

/// This thread's own, kept for its later jobs: a machine takes longer to set up than a small kernel to compile.
llvm::TargetMachine &keptMachine(const Processor &processor);

} // namespace gridkiln::gcn
