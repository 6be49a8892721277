#include "frontend/setting.h"

#include "frontend/files.h"
#include "frontend/frontend.h"
#include "targets/ptx/toolkit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
namespace fs = std::filesystem;

namespace gridkiln::frontend {
namespace {

std::string embedded(StringRef name) { return (embeddedFolder + name).str(); }

bool isToolkit(const fs::path &folder) {
  std::error_code absent;
  return fs::exists(folder / "vector_types.h", absent) && fs::exists(folder / "crt/host_config.h", absent);
}

/// NVRTC's users name the toolkit's headers among their own; those are then the ones to use.
std::optional<fs::path> toolkitHeaders(const CudaOptions &options) {
  const auto named = find_if(options.includeFolders, isToolkit);
  return named != options.includeFolders.end() ? *named : ptx::findHeaders();
}

std::string architectureMacros(StringRef architecture) {
  architecture.consume_front("sm_");
  const bool isSpecific = architecture.consume_back("a"), isFamily = architecture.consume_back("f");
  const std::string value = " " + architecture.str() + "0\n";
  std::string text = "#undef __CUDA_ARCH__\n#define __CUDA_ARCH__" + value + "#define __CUDA_ARCH_LIST__" + value;
  if (isSpecific || isFamily) text += "#define __CUDA_ARCH_FAMILY_SPECIFIC__" + value;
  if (isSpecific)
    text += "#define __CUDA_ARCH_SPECIFIC__" + value + "#define __CUDA_ARCH_FEAT_SM" + architecture.str() + "_ALL 1\n";
  return text;
}

/// Those of `nvrtc_target.h`.
std::string targetConditions(StringRef architecture) {
  architecture.consume_front("sm_");
  int own = 0;
  architecture.consumeInteger(10, own);
  std::string text;
  for (const int other :
       {35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121})
    text += formatv("#define NV_PROVIDES_SM_{0} {1}\n#define NV_IS_EXACTLY_SM_{0} {2}\n", other, int{own >= other},
                    int{own == other});
  for (const int other : {90, 100, 101})
    text += formatv("#define NV_HAS_FEATURE_SM_{0}a {1}\n", other, int{own == other && architecture == "a"});
  return text;
}

} // namespace

Setting makeSetting(const CudaOptions &options, StringRef architecture, bool hosted) {
  Setting setting{options, architecture.str(), hosted};
  const std::optional<fs::path> toolkit = toolkitHeaders(options);
  if (!options.headers.empty()) setting.userFolders.push_back(memoryFolder.drop_back().str());
  for (const fs::path &folder : options.includeFolders)
    if (folder != toolkit) setting.userFolders.push_back(folder);

  std::vector<std::string> &system = setting.systemFolders;
  system.push_back(embedded("include"));
  if (!hosted || !toolkit) system.push_back(embedded("runtime"));
  // Under NVRTC the toolkit's headers take all of the runtime's types for granted, which only a hosted setting has.
  if (hosted || !toolkit || !options.asNvrtc) system.push_back(toolkit ? toolkit->string() : embedded("toolkit"));
  if (hosted && toolkit) system.push_back(*toolkit / "cccl");
  if (hosted && !options.asNvrtc && !hostFolders().empty())
    append_range(system, hostFolders());
  else
    system.insert(system.end(), {embedded("std"), embedded("clang")});
  if (hosted && !options.asNvrtc) system.push_back(embedded("host"));
  return setting;
}

std::string defineMacros(ArrayRef<std::string> defines) {
  std::string text = "# 1 \"<command line>\" 1\n";
  for (const std::string &define : defines) {
    const auto [name, value] = StringRef(define).split('=');
    // The blank line ends a value whose last character is a backslash.
    text += ("#undef " + macroName(name) + "\n#define " + name + " " + (name == define ? "1" : value) + "\n\n").str();
  }
  return text + "# 1 \"<built-in>\" 2 3\n";
}

std::string openingDirectives(const Setting &setting) {
  const bool asNvrtc = setting.options.asNvrtc;
  const bool hasWholeRuntime = asNvrtc && setting.hosted && toolkitHeaders(setting.options);
  return "# 1 \"<built-in>\" 3\n" + architectureMacros(setting.architecture) + defineMacros(setting.options.defines) +
         (asNvrtc ? targetConditions(setting.architecture) : "") +
         (hasWholeRuntime ? "#define __GK_WHOLE_RUNTIME\n" : "") + "#include \"" +
         embedded(asNvrtc          ? "nvrtc.h"
                  : setting.hosted ? "hosted.h"
                                   : "std/assert.h") +
         "\"\n" + (setting.narrowFloats ? "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n" : "");
}

std::string headerEnvironment(const CudaOptions &options) {
  std::string facts = toolkitHeaders(options).value_or("");
  // Asking for `hostFolders` takes longer than a cache hit; these are what it goes by.
  for (const char *name : {"CONDA_PREFIX", "CPATH", "CPLUS_INCLUDE_PATH"})
    if (const char *const value = std::getenv(name)) facts += ("\n" + Twine(name) + "=" + value).str();
  return facts;
}

} // namespace gridkiln::frontend
