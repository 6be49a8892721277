#include "targets/spirv/passes/host_access.h"

#include "compiler/address_spaces.h"
#include "runtime/drivers/opencl/abi.h"
#include "targets/spirv/builtins.h"

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::spirv {

void addHostAccess(Compilation &compilation) {
  if (compilation.artifact.globals.empty()) return;
  Module &module = *compilation.module;
  IRBuilder<> builder(module.getContext());
  Type *const pointer = builder.getPtrTy(space::global), *const address = builder.getInt64Ty();
  const auto beginKernel = [&](StringRef name, ArrayRef<Type *> parameters) {
    Function *const kernel = Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                                              GlobalValue::ExternalLinkage, name, module);
    kernel->setCallingConv(CallingConv::PTX_Kernel);
    builder.SetInsertPoint(
        ReturnInst::Create(module.getContext(), BasicBlock::Create(module.getContext(), "", kernel)));
    return kernel;
  };

  Value *const out = beginKernel(opencl::globalsKernel, {pointer})->getArg(0);
  for (auto [index, global] : enumerate(compilation.artifact.globals))
    builder.CreateStore(builder.CreatePtrToInt(module.getNamedGlobal(global.symbol), address),
                        builder.CreateConstGEP1_64(address, out, index));

  Function *const copy = beginKernel(opencl::copyKernel, {address, address});
  Value *const thread = callBuiltin(builder, "get_global_id", {builder.getInt32(0)});
  const auto byteOf = [&](Value *start) { return builder.CreateIntToPtr(builder.CreateAdd(start, thread), pointer); };
  Value *const byte = builder.CreateLoad(builder.getInt8Ty(), byteOf(copy->getArg(1)));
  builder.CreateStore(byte, byteOf(copy->getArg(0)));
}

} // namespace gridkiln::spirv
