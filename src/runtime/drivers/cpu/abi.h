// What the CPU target's code and the runtime that loads it agree on. Any change here needs a new `imageVersion`.
//
// An image is a relocatable ELF object, then `LineRow`s, then the names that they refer to, then an `ImageFooter`.
#pragma once

#include "gridkiln/export.h"
#include "support/rounding.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gridkiln::cpu {

/// Version 2 adds `Gang`, and entries with both functions. Older images still run.
constexpr std::uint32_t imageVersion = 2;
constexpr std::array<char, 8> imageMagic = {'g', 'k', 'i', 'l', 'n', 'c', 'p', 'u'};

struct ImageFooter {
  std::uint64_t objectBytes = 0;
  std::uint64_t lineBytes = 0;
  std::uint32_t processorLevel = 0;
  std::uint32_t version = imageVersion;
  std::array<char, 8> magic = imageMagic;
};

/// The source of the code from `address` in `.text` up to the next address. Rows of one address form a call chain,
/// innermost first. `function` and `file` are offsets of strings.
struct LineRow {
  std::uint32_t address, function, file, line, column;
};

/// Kernels and variables carry this prefix in the object, so that none can be taken for a C library function.
constexpr std::string_view exportPrefix = "gridkiln.export.";
/// Functions of the runtime. Each gets the `Thread` before the arguments that the IR shows.
constexpr std::string_view servicePrefix = "gridkiln.cpu.";
/// Plain functions of the C library or of `host_math.cpp`.
constexpr std::string_view hostPrefix = "gridkiln.host.";
/// An image that exports this runs with the processor set to flush denormals.
constexpr std::string_view flushSymbol = "gridkiln.flushes-denormals";

/// The x86-64 level that this processor runs, from 1 to 4.
GRIDKILN_API std::uint32_t processorLevel();

/// The address of a function that an image leaves undefined, or null.
GRIDKILN_API void *findImport(std::string_view symbol);

constexpr unsigned warpSize = 32;
constexpr unsigned barrierCount = 16;
constexpr std::size_t sharedAlignment = 4096;
constexpr std::size_t argumentAlignment = 256;
/// Calls and dynamic allocations may take a thread's stack this deep.
constexpr std::size_t stackBytes = std::size_t{8} << 20;
/// The fixed slots of one function. The stack has room for two such frames past `stackBytes`, so it can be checked
/// after a frame is made.
constexpr std::size_t frameBytes = std::size_t{4} << 20;

using Index3 = std::array<std::uint32_t, 3>;

/// What vector code notes before anything that may fault, so that the thread to blame can be found.
struct Gang {
  /// How the latest access finds a lane's address from `base`.
  enum Form : std::uint32_t {
    Strided, ///< Plus the step times the lane.
    Indexed, ///< Plus the step times the lane's element of `indices`.
    Listed,  ///< It is the lane's element of `addresses`.
  };
  static constexpr int formCount = 4;

  std::uint32_t lanes;       ///< The active ones. None in scalar code.
  std::uint32_t firstThread; ///< The rank in its block of lane 0.
  std::uint64_t base;
  std::int32_t stepAndForm; ///< `formCount` times the step, plus the form.
  union {
    alignas(64) std::array<std::int32_t, warpSize> indices;
    std::array<std::uint64_t, warpSize> addresses;
  };
};

/// The running thread. Every function of an image gets its address first.
struct Thread {
  Index3 threadIndex, blockShape, blockIndex, gridShape, clusterShape;
  std::uint32_t dynamicSharedBytes, totalSharedBytes;
  std::uint32_t workerIndex, workerCount;
  std::uint64_t gridId;
  std::uint8_t carry; ///< PTX's flag.
  /// The block's static variables, then the dynamic part. All of a cluster's lies within one aligned 4 GiB, so the low
  /// half of an address is enough to name it.
  std::byte *shared;
  const std::byte *arguments;
  std::byte *stackLimit;
  std::uint32_t *gridWorkspace; ///< Of a cooperative launch, as cooperative groups expect it; else null.
  Gang gang;
};

/// What a kernel's symbol names. If it has both functions, `runBlocks` serves only blocks that `hasWholeRows`.
struct KernelEntry {
  /// Runs whole blocks, each after a call of the `enterBlock` service.
  void (*runBlocks)(Thread *thread, std::uint64_t first, std::uint64_t end);
  /// Runs one thread, which may wait for others.
  void (*runThread)(Thread *thread);
  const char *name;
  std::uint64_t staticSharedBytes;
  /// What each block's shared memory starts with; the rest is undefined.
  const std::byte *initialShared;
  std::uint64_t initialSharedBytes;
  std::uint64_t isBrief; ///< It has no loop, so a small grid is not worth waking other cores for.
  Index3 clusterShape;   ///< For a launch that names none.
};

/// Whether no warp of such a block has threads of two rows.
constexpr bool hasWholeRows(const Index3 &block) { return block[0] % warpSize == 0 || block[1] * block[2] == 1; }

enum class Cause : std::uint32_t {
  Trap,
  Unreachable,
  DivisionByZero,
  StackOverflow,
  EndlessLoop,
  MaskLacksLane,
  WarpDeadlock
};

/// Lanes meet for these. The `warp` service returns a result in its low half and the lanes that met in its high half.
enum class WarpOperation : std::uint32_t {
  Shuffle, ///< The value of the lane `extra`.
  Ballot,
  Match,
  Add,
  Min,
  Max,
  And,
  Or,
  Xor,
  /// `extra` is the barrier's number plus `barrierCount` times its thread count, which is 0 for the whole block.
  /// Returns the number of nonzero values, and in the high half the number of threads.
  BarrierWait,
  BarrierArrive,
};

/// `ExpectBytes` takes a signed count: a copy that completes gives its size back.
enum class MemoryBarrierOperation : std::uint32_t { Initialize, Arrive, ArriveAndDrop, ExpectBytes, TestParity };

} // namespace gridkiln::cpu
