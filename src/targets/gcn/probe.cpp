// AMDGPU has over a thousand intrinsics, and which processor has which, for which types and immediate operands, is
// written down only in the back end's patterns. So validation asks the back end. It answers a missing pattern with a
// fatal error, which is why the question has a context, a machine and a stack of its own.
#include "targets/gcn/probe.h"

#include "compiler/address_spaces.h"
#include "gridkiln/llvm.h"
#include "support/crash_guard.h"
#include "targets/gcn/abi.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace gridkiln::gcn {
namespace {

constexpr std::size_t stackBytes = 16 << 20;

/// A kernel that loads the call's operands, but for plain constants, and stores its result.
void addKernel(Module &module, const CallInst &call) {
  IRBuilder<> builder(module.getContext());
  auto *const type = FunctionType::get(
      builder.getVoidTy(), {builder.getPtrTy(compiler::space::constant), builder.getPtrTy(compiler::space::global)},
      false);
  Function *const kernel = Function::Create(type, GlobalValue::ExternalLinkage, "probe", module);
  kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", kernel));
  SmallVector<Value *> arguments(call.args());
  for (auto [index, argument] : enumerate(arguments))
    if (!isa<ConstantData, MetadataAsValue>(argument))
      argument = argument->getType()->isSized()
                     ? builder.CreateLoad(argument->getType(),
                                          builder.CreatePtrAdd(kernel->getArg(0), builder.getInt64(index << 12)))
                     : static_cast<Value *>(Constant::getNullValue(argument->getType()));
  const FunctionCallee callee =
      call.isInlineAsm() ? FunctionCallee(call.getFunctionType(), call.getCalledOperand())
                         : module.getOrInsertFunction(call.getCalledOperand()->getName(), call.getFunctionType());
  CallInst *const copy = builder.CreateCall(callee, arguments);
  copy->setAttributes(call.getAttributes());
  if (copy->getType()->isSized()) builder.CreateStore(copy, kernel->getArg(1));
  builder.CreateRetVoid();
}

void noteFirstError(const DiagnosticInfo *info, void *sink) {
  std::string &first = *static_cast<std::string *>(sink);
  if (info->getSeverity() != DS_Error || !first.empty()) return;
  if (const auto *unsupported = dyn_cast<DiagnosticInfoUnsupported>(info)) {
    first = unsupported->getMessage().str();
  } else if (const auto *assembler = dyn_cast<DiagnosticInfoSrcMgr>(info)) {
    first =
        (assembler->getSMDiag().getMessage() + ", in '" + assembler->getSMDiag().getLineContents().trim() + "'").str();
  } else {
    raw_string_ostream stream(first);
    DiagnosticPrinterRawOStream printer(stream);
    info->print(printer);
  }
}

} // namespace

std::optional<std::string> probe(const Module &module, ArrayRef<CallInst *> calls, const Processor &processor) {
  Module question("", module.getContext());
  question.setTargetTriple(module.getTargetTriple());
  question.setDataLayout(module.getDataLayout());
  question.setModuleInlineAsm(module.getModuleInlineAsm());
  question.setModuleFlag(Module::Error, "amdhsa_code_object_version", codeObjectVersion);
  for (const CallInst *call : calls) addKernel(question, *call);
  const std::string bitcode = toSource(question).bytes;

  std::string error;
  const std::optional<std::string> crash = support::runGuarded(stackBytes, [&] {
    LLVMContext context;
    context.setDiagnosticHandlerCallBack(noteFirstError, &error);
    const std::unique_ptr<Module> copy = cantFail(parseBitcodeFile(MemoryBufferRef(bitcode, ""), context));
    const std::unique_ptr<TargetMachine> machine = createMachine(processor);
    SmallString<0> object;
    raw_svector_ostream stream(object);
    legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile, /*DisableVerify=*/true);
    passes.run(*copy);
  });
  if (error.empty() && crash) return "the back end has no code for it";
  return error.empty() ? std::nullopt : std::optional(StringRef(error).trim().split('\n').first.str());
}

} // namespace gridkiln::gcn
