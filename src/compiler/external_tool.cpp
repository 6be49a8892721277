#include "compiler/external_tool.h"

#include "gridkiln/error.h"
#include "support/files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/TimeProfiler.h>

using namespace llvm;

namespace gridkiln::compiler {

ToolResult runTool(const std::filesystem::path &program, ArrayRef<std::string> arguments, StringRef inputName,
                   StringRef input) {
  const TimeTraceScope scope(program.filename().string());
  const auto cannotRun = [&](const std::string &cause) {
    return Error(ErrorKind::Unavailable, "cannot run '" + program.string() + "': " + cause);
  };
  const ErrorOr<std::string> executable = sys::findProgramByName(program.string());
  if (!executable) throw cannotRun(executable.getError().message());
  SmallString<128> created;
  if (const std::error_code error = sys::fs::createUniqueDirectory("gridkiln", created))
    throw cannotRun("no temporary folder: " + error.message());
  const scope_exit removeFolder([&] { std::ignore = sys::fs::remove_directories(created); });
  const std::string folder = created.str().str() + "/";
  const std::string inputPath = folder + inputName.str(), outputPath = folder + "output", logPath = folder + "log";

  SmallVector<StringRef> command = {*executable};
  append_range(command, arguments);
  if (!inputName.empty()) {
    support::writeFile(inputPath, input);
    command.append({inputPath, "-o", outputPath});
  }
  std::string cause;
  bool notStarted = false;
  const int status =
      sys::ExecuteAndWait(*executable, command, std::nullopt, {StringRef(), StringRef(logPath), StringRef(logPath)}, 0,
                          0, &cause, &notStarted);
  if (notStarted) throw cannotRun(cause);

  constexpr std::size_t limit = std::size_t(1) << 31;
  ToolResult result{.failure = {}, .output = {}, .log = {}};
  for (const std::string log = support::readFile(logPath, limit); const StringRef part : split(log, folder))
    result.log += part;
  if (status != 0)
    result.failure = status > 0 ? "exit status " + std::to_string(status) : cause;
  else if (!inputName.empty() && sys::fs::exists(outputPath))
    result.output = support::readFile(outputPath, limit);
  if (status == 0 && !inputName.empty() && result.output.empty()) result.failure = "it wrote no output";
  return result;
}

} // namespace gridkiln::compiler
