#pragma once

#include "artifact/dependency.h"
#include "gridkiln/compiler.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace gridkiln::frontend {

/// Holds prelude/ and a few of Clang's own headers.
constexpr llvm::StringLiteral embeddedFolder = "/gridkiln/";
/// Holds the job's in-memory headers. Users never see it in a name.
constexpr llvm::StringLiteral memoryFolder = "/gridkiln-headers/";
constexpr llvm::StringLiteral precompiledPath = "/gridkiln/precompiled.pch";

/// Empty if there is no such file. A zero byte follows the contents.
llvm::StringRef embeddedFile(llvm::StringRef name);

/// The files that one run of Clang sees. It remembers what it read from disk, and what it did not find there.
class Files final : public llvm::vfs::ProxyFileSystem {
public:
  /// The arguments must outlive it.
  Files(const std::vector<Source> &headers, llvm::StringRef sourceName, llvm::ArrayRef<std::string> systemFolders,
        llvm::StringRef precompiled);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;
  /// Names stay as they were written, so that nothing depends on the working folder.
  std::error_code makeAbsolute(llvm::SmallVectorImpl<char> &) const override { return {}; }

  std::vector<artifact::Dependency> dependencies;

private:
  class Opened;
  std::optional<llvm::StringRef> inMemory(llvm::StringRef path) const;
  bool isOnDisk(llvm::StringRef path) const;

  llvm::StringMap<llvm::StringRef> headers;
  std::string sourceFolder;
  llvm::ArrayRef<std::string> systemFolders;
  llvm::StringRef precompiled;
};

} // namespace gridkiln::frontend
