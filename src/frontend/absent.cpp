// Takes the front end's place in `gridkiln::llvm`, which must link with LLVM alone.
#include "frontend/frontend.h"

namespace gridkiln::frontend {

std::unique_ptr<llvm::Module> readCuda(compiler::Compilation &, const Source &source, DebugInfo) {
  throw Error(ErrorKind::Unavailable, "gridkiln::llvm has no Clang, and so does not read CUDA C++", {source.name},
              "link gridkiln::compiler instead");
}

std::string headerEnvironment(const CudaOptions &) { return ""; }

} // namespace gridkiln::frontend
