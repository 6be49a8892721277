#include "compiler/compilation.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

/// Without a handler, LLVM prints an error and ends the process.
void forwardDiagnostic(const DiagnosticInfo *info, void *sink) {
  auto &diagnostics = *static_cast<Diagnostics *>(sink);
  std::string message;
  raw_string_ostream stream(message);
  DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
  const StringRef text = StringRef(message).trim();
  if (info->getSeverity() == DS_Warning && !isa<DiagnosticInfoOptimizationBase>(info)) diagnostics.warning(text);
  if (info->getSeverity() != DS_Error) return;
  if (const auto *unsupported = dyn_cast<DiagnosticInfoUnsupported>(info))
    diagnostics.error(unsupported->getFunction(), unsupported->getMessage());
  else
    diagnostics.error(text);
}

} // namespace

Compilation::Compilation(const Job &job, PassCallback callerPasses)
    : job(job), callerPasses(std::move(callerPasses)), options(job.options), diagnostics(job) {
  if (options.fastMath) options.flushDenormals = options.approximateSqrt = options.fuseMultiplyAdd = true;
  context.setDiagnosticHandlerCallBack(forwardDiagnostic, &diagnostics, /*RespectFilters=*/true);
}

} // namespace gridkiln::compiler
