#include "targets/spirv/passes/keep_slots_apart.h"

#include "compiler/passes/add_parameter.h"
#include "targets/spirv/builtins.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace gridkiln::spirv {

void keepSlotsApart(Module &module) {
  Function *const barrier = module.getFunction(barrierName);
  if (!barrier) return;
  SmallSetVector<Function *, 8> kernels;
  for (CallInst *call : compiler::callsOf(*barrier)) kernels.insert(call->getFunction());
  for (Function *kernel : kernels) {
    if (!isa<AllocaInst>(kernel->front().front())) continue;
    IRBuilder<> builder(module.getContext());
    builder.SetInsertPointPastAllocas(kernel);
    Value *index = builder.getInt64(0);
    for (unsigned axis = 0; axis < 3; ++axis) {
      CallInst *const onAxis = callBuiltin(builder, "get_local_id", builder.getInt32(axis));
      onAxis->setCallingConv(CallingConv::SPIR_FUNC);
      onAxis->getCalledFunction()->setCallingConv(CallingConv::SPIR_FUNC);
      index = builder.CreateAdd(onAxis, index);
    }
    index = builder.CreateTrunc(index, builder.getInt32Ty());
    for (Instruction &slot : kernel->front())
      if (isa<AllocaInst>(slot)) builder.CreateStore(index, &slot, /*isVolatile=*/true);
  }
}

} // namespace gridkiln::spirv
