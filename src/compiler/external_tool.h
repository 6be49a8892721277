#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <filesystem>
#include <string>

namespace gridkiln::compiler {

struct ToolResult {
  std::string failure; ///< How it ended, if not with status 0.
  std::string output;  ///< The file that it wrote.
  std::string log;     ///< Its standard output and error, with the temporary folder's name taken out.
};

/// Runs `program ARGUMENTS... INPUT -o OUTPUT` on temporary files, or, with no `inputName`, only `program
/// ARGUMENTS...`. Throws if the program cannot be started.
ToolResult runTool(const std::filesystem::path &program, llvm::ArrayRef<std::string> arguments,
                   llvm::StringRef inputName = {}, llvm::StringRef input = {});

} // namespace gridkiln::compiler
