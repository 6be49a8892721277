#pragma once

#include <llvm/Support/MemoryBuffer.h>

namespace gridkiln::frontend {

/// Rewrites the few places in NVIDIA's headers that only NVRTC itself can read. Any other file comes back as it is.
std::unique_ptr<llvm::MemoryBuffer> patchHeader(llvm::StringRef path, std::unique_ptr<llvm::MemoryBuffer> bytes);

} // namespace gridkiln::frontend
