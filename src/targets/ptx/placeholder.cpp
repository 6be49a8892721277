// To be deleted when legalize.cpp, validate.cpp and libraries.cpp land.
#include "targets/ptx/legalize.h"
#include "targets/ptx/libdevice.h"
#include "targets/ptx/libraries.h"

namespace gridkiln::ptx {
[[gnu::weak]] void legalize(compiler::Compilation &, const Architecture &) {}
[[gnu::weak]] void validate(compiler::Compilation &, const Architecture &) {}
[[gnu::weak]] bool provides(llvm::StringRef symbol) { return symbol.starts_with("__nv_") || symbol == "vprintf"; }
[[gnu::weak]] void linkLibraries(compiler::Compilation &compilation, const Architecture &architecture) {
  linkLibdevice(compilation, architecture);
}
} // namespace gridkiln::ptx
