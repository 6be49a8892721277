#include "frontend/clang/run.h"
#include "frontend/files.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInvocation.h>

namespace gridkiln::frontend {
namespace {

/// Clang's driver knows where each distribution keeps them.
std::vector<std::string> askDriver() {
  clang::DiagnosticOptions quiet;
  clang::CreateInvocationOptions options;
  options.Diags = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(clang::DiagnosticIDs::create(), quiet,
                                                                      new clang::IgnoringDiagConsumer);
  // The driver looks for a GCC beside itself first, which finds the one of a conda environment.
  const char *const environment = std::getenv("CONDA_PREFIX");
  const std::string driver = std::string(environment ? environment : "/usr") + "/bin/clang++";
  const auto invocation = clang::createInvocation(
      {driver.c_str(), "--no-default-config", "-nobuiltininc", "-fsyntax-only", "-xc++", "-"}, options);
  if (!invocation) return {};

  std::vector<std::string> folders;
  bool hasLibrary = false;
  for (const auto &entry : invocation->getHeaderSearchOpts().UserEntries) {
    std::error_code absent;
    const std::filesystem::path folder = std::filesystem::canonical(entry.Path, absent);
    if (absent) continue;
    folders.push_back(folder);
    hasLibrary |= std::filesystem::exists(folder / "vector", absent);
  }
  if (!hasLibrary) return {};

  // The machine may have no Clang, so the embedded copies of its headers stand between the C++ and C libraries.
  const auto isCxx = [](llvm::StringRef folder) { return folder.contains("/c++"); };
  folders.insert(llvm::find_if_not(folders, isCxx), (embeddedFolder + "clang").str());
  // For host code that wants the likes of <immintrin.h>. Last, or `#include_next` would find <stdint.h> here again.
  folders.emplace_back(GRIDKILN_CLANG_HEADERS);
  return folders;
}

} // namespace

const std::vector<std::string> &hostFolders() {
  static const auto &folders = *new std::vector<std::string>(askDriver());
  return folders;
}

} // namespace gridkiln::frontend
