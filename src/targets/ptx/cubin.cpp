#include "targets/ptx/cubin.h"

#include "artifact/cache.h"
#include "artifact/digest.h"
#include "artifact/fields.h"
#include "compiler/external_tool.h"
#include "targets/ptx/toolkit.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gridkiln::ptx {

Artifact makeCubin(const std::string &ptx, const std::string &target, std::vector<std::string> options,
                   bool usesCache) {
  options.insert(options.begin(), "--gpu-name=" + target);
  const std::filesystem::path ptxas = requirePtxas();
  const auto run = [&] {
    compiler::ToolResult result = compiler::runTool(ptxas, options, "kernel.ptx", ptx);
    const StringRef log = StringRef(result.log).trim();
    if (!result.failure.empty())
      throw Error(ErrorKind::Input, "ptxas refused the code (" + result.failure + "):\n" + log.str());
    Artifact cubin = {.target = target, .format = Format::Object, .code = std::move(result.output)};
    for (const StringRef line : split(log, '\n'))
      if (!line.empty())
        cubin.warnings.push_back({line.contains("warning") ? Severity::Warning : Severity::Note, line.str()});
    return cubin;
  };
  const auto key = [&] {
    std::string inputs;
    for (const std::string &part : {ptxas.string(), artifact::stampOf(ptxas), ptx}) artifact::encodeChunk(inputs, part);
    artifact::encodeChunk(inputs, options);
    return artifact::digest(inputs);
  };
  if (!usesCache || !artifact::isCacheEnabled()) return run();
  return artifact::findOrCompile(key(), [&]() -> artifact::CacheEntry {
    Artifact cubin = run();
    return {.key = key(), .artifact = std::move(cubin)};
  });
}

} // namespace gridkiln::ptx
