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
      {driver.c_str(), "--no-default-config", "-resource-dir=/gridkiln", "-fsyntax-only", "-xc++", "-"}, options);
  if (!invocation) return {};

  std::vector<std::string> folders;
  bool hasLibrary = false;
  for (const auto &entry : invocation->getHeaderSearchOpts().UserEntries) {
    const std::filesystem::path folder = entry.Path;
    std::error_code absent;
    if (llvm::StringRef(entry.Path).starts_with(embeddedFolder)) {
      folders.push_back((embeddedFolder + "clang").str());
      // For host code that wants the likes of <immintrin.h>.
      folders.emplace_back(GRIDKILN_CLANG_HEADERS);
    } else if (const auto real = std::filesystem::canonical(folder, absent); !absent) {
      folders.push_back(real);
      hasLibrary |= std::filesystem::exists(real / "vector", absent);
    }
  }
  return hasLibrary ? folders : std::vector<std::string>();
}

} // namespace

const std::vector<std::string> &hostFolders() {
  static const auto &folders = *new std::vector<std::string>(askDriver());
  return folders;
}

} // namespace gridkiln::frontend
