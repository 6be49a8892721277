#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <filesystem>
#include <memory>
#include <string>

namespace gridkiln::compiler {

/// A vendor's library, mapped once for the process, and again if the file is replaced.
llvm::MemoryBufferRef mapLibrary(const std::filesystem::path &path);

/// Bitcode with only those of `names` that the trusted `library` defines, and what they use. Merely opening a large
/// library takes a third of a small job's time, so recent extracts are kept. `library` must live as long as the
/// process.
std::shared_ptr<const std::string> extractBitcode(llvm::MemoryBufferRef library, std::vector<std::string> names);

} // namespace gridkiln::compiler
