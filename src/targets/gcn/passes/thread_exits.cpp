#include "targets/gcn/passes/thread_exits.h"

#include "compiler/kernels.h"
#include "compiler/passes/add_parameter.h"

#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::gcn {

void markThreadExits(Module &module) {
  Function *const exit = module.getFunction("__gridkiln_exit_thread");
  if (!exit || !exit->isDeclaration()) return;
  exit->setName(threadExitName);
  FunctionSet leading;
  leading.insert(exit);
  for (std::size_t next = 0; next < leading.size(); ++next)
    for (CallInst *call : callsOf(*leading[next])) {
      call->removeFnAttr(Attribute::NoInline);
      Function *const caller = call->getFunction();
      if (isKernel(*caller) || !leading.insert(caller)) continue;
      caller->removeFnAttr(Attribute::NoInline);
      caller->addFnAttr(Attribute::AlwaysInline);
    }
}

bool lowerThreadExits(Module &module) {
  Function *const exit = module.getFunction(threadExitName);
  if (!exit) return false;
  for (const WeakVH &handle : to_vector_of<WeakVH>(callsOf(*exit))) {
    auto *const call = cast_or_null<CallInst>(handle);
    if (!call || !isKernel(*call->getFunction())) continue;
    BasicBlock *const block = call->getParent();
    changeToUnreachable(call);
    block->getTerminator()->eraseFromParent();
    ReturnInst::Create(module.getContext(), block);
    block->getParent()->removeFnAttr(Attribute::NoReturn);
  }
  return true;
}

} // namespace gridkiln::gcn
