// BPF code calls the system's helpers through small literal addresses. Validation takes any other literal address for a
// mistake, so these calls pass it under a name.
#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::bpf {

bool isHelperName(llvm::StringRef name);
void nameHelpers(llvm::Module &module);
void numberHelpers(llvm::Module &module);

} // namespace gridkiln::bpf
