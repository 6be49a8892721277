#include "targets/registry.h"

#include "targets/bpf/bpf.h"
#include "targets/cpu/cpu.h"
#include "targets/gcn/gcn.h"
#include "targets/host/host.h"
#include "targets/ptx/ptx.h"
#include "targets/spirv/spirv.h"

#include <llvm/ADT/STLExtras.h>

namespace gridkiln {

llvm::ArrayRef<compiler::TargetFamily> targetFamilies() {
  static const compiler::TargetFamily families[] = {ptx::family(), gcn::family(),  spirv::family(),
                                                    cpu::family(), host::family(), bpf::family()};
  return families;
}

const compiler::TargetFamily *findFamily(const std::string &target) {
  for (const compiler::TargetFamily &family : targetFamilies())
    if (family.has(target)) return &family;
  return nullptr;
}

std::vector<std::string> targets() {
  std::vector<std::string> names;
  for (const compiler::TargetFamily &family : targetFamilies()) llvm::append_range(names, family.names());
  return names;
}

} // namespace gridkiln
