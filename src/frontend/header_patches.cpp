#include "frontend/header_patches.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gridkiln::frontend {
namespace {

/// Both texts have one length, so that a file keeps the size that the disk reports.
struct Patch {
  StringRef file, before, after;
};

/// From NVRTC 12.3 on, the functions on halves have their bodies in a library that only it has.
constexpr StringRef hasBodiesBuiltIn = "defined(__CUDACC_RTC__) && ((__CUDACC_VER_MAJOR__ > 12)";
constexpr StringRef neverHasThem = "defined(__GK_NEVER_SET) && ((__CUDACC_VER_MAJOR__ > 12)";

constexpr Patch patches[] = {
    {"cuda_fp16.h", hasBodiesBuiltIn, neverHasThem},
    {"cuda_bf16.h", hasBodiesBuiltIn, neverHasThem},
    // A member of a null pointer is no constant to Clang.
    {"barrier_block_scope.h", "!(&(((type*) 0)->member))", "!offsetof(type, member)  "},
};

} // namespace

std::unique_ptr<MemoryBuffer> patchHeader(StringRef path, std::unique_ptr<MemoryBuffer> bytes) {
  for (const Patch &patch : patches) {
    if (sys::path::filename(path) != patch.file) continue;
    SmallVector<StringRef> parts;
    bytes->getBuffer().split(parts, patch.before);
    bytes = MemoryBuffer::getMemBufferCopy(join(parts, patch.after), path);
  }
  return bytes;
}

} // namespace gridkiln::frontend
