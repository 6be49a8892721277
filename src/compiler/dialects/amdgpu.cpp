#include "compiler/dialects/amdgpu.h"

#include "compiler/address_spaces.h"
#include "compiler/dialects/amdgpu_parts.h"
#include "compiler/dialects/portable.h"
#include "compiler/passes/add_parameter.h"
#include "compiler/passes/refusals.h"
#include "compiler/passes/rewrite.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/TargetParser/TargetParser.h>

using namespace llvm;

namespace gridkiln::compiler {
namespace {

using namespace amdgpu;

constexpr StringLiteral intrinsicPrefix = "llvm.amdgcn.";
constexpr StringLiteral waveAttribute = "gridkiln.wave-size";

/// Without its prefix and its types; empty for any other function.
StringRef intrinsicName(const Function &function) {
  StringRef name = function.getIntrinsicID() ? Intrinsic::getBaseName(function.getIntrinsicID()) : "";
  return name.consume_front(intrinsicPrefix) ? name : "";
}

bool dependsOnWaveSize(const Function &function) {
  StringRef name = function.getName();
  return function.isDeclaration() &&
         (name.consume_front("__ockl_") ? isWaveFunction(name) : isWaveIntrinsic(intrinsicName(function)));
}

unsigned statedWaveSize(const Function &function) {
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  if (features.contains("+wavefrontsize64")) return 64;
  if (features.contains("+wavefrontsize32")) return 32;
  const AMDGPU::GPUKind processor = AMDGPU::parseArchAMDGCN(function.getFnAttribute("target-cpu").getValueAsString());
  if (processor == AMDGPU::GK_NONE) return 0;
  return (AMDGPU::getArchAttrAMDGCN(processor) & AMDGPU::FEATURE_WAVE32) != 0 ? 32 : 64;
}

/// Code that names no processor either asks for the size, or shows it by the width of its masks.
unsigned impliedWaveSize(const Module &module) {
  const auto calls = [&](const char *name) {
    const Function *const function = module.getFunction((intrinsicPrefix + name).str());
    return function && !function->use_empty();
  };
  if (calls("wavefrontsize")) return 0;
  return (calls("ballot.i32") || calls("mbcnt.lo")) && !calls("ballot.i64") && !calls("mbcnt.hi") ? 32 : 64;
}

/// Before version 5 the hidden arguments began with the grid's offsets, which are always 0 here.
void replaceOldHiddenArguments(Module &module) {
  const auto *version = mdconst::dyn_extract_or_null<ConstantInt>(module.getModuleFlag("amdhsa_code_object_version"));
  Function *const pointer = module.getFunction("llvm.amdgcn.implicitarg.ptr");
  if (!version || version->getValue().uge(500) || !pointer) return;
  Type *const type = ArrayType::get(Type::getInt64Ty(module.getContext()), 32);
  auto *const zeros = new GlobalVariable(module, type, true, GlobalValue::PrivateLinkage, Constant::getNullValue(type),
                                         "hidden.arguments", nullptr, GlobalValue::NotThreadLocal, space::constant);
  zeros->setAlignment(Align(8));
  for (CallInst *call : callsOf(*pointer)) {
    call->replaceAllUsesWith(zeros);
    call->eraseFromParent();
  }
}

/// Older front ends and ROCm 5's libraries get the active lanes from the register `exec`.
void replaceReadsOfExec(Module &module) {
  for (Function &reader : module) {
    if (!is_contained({Intrinsic::read_register, Intrinsic::read_volatile_register}, reader.getIntrinsicID())) continue;
    for (CallInst *call : callsOf(reader)) {
      StringRef name;
      const auto *node = dyn_cast<MDNode>(cast<MetadataAsValue>(call->getArgOperand(0))->getMetadata());
      if (node && node->getNumOperands() == 1)
        if (const auto *text = dyn_cast_or_null<MDString>(node->getOperand(0))) name = text->getString();
      if (!is_contained({"exec", "exec_lo", "exec_hi"}, name) || !call->getType()->isIntegerTy()) continue;
      IRBuilder<> builder(call);
      Value *lanes = builder.CreateIntrinsic(builder.getInt64Ty(), Intrinsic::amdgcn_ballot, {builder.getTrue()});
      if (name == "exec_hi") lanes = builder.CreateLShr(lanes, 32);
      call->replaceAllUsesWith(builder.CreateZExtOrTrunc(lanes, call->getType()));
      call->eraseFromParent();
    }
  }
}

Value *raiseIndex(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  const auto [vector, axis] = call.name.rsplit('.');
  const StringRef query = StringSwitch<StringRef>(vector)
                              .Case("workitem.id", "thread_index")
                              .Case("workgroup.id", "block_index")
                              .Case("cluster.id", "cluster_index")
                              .Case("cluster.workgroup.id", "block_index_in_cluster")
                              .Case("cluster.workgroup.max.id", "cluster_size")
                              .Default("");
  if (query.empty()) return nullptr;
  Value *const value = onAxis(builder, query, axis[0] - 'x');
  return query == "cluster_size" ? builder.CreateSub(value, builder.getInt32(1)) : value;
}

Value *raiseControl(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  if (call.name == "s.barrier") return syncBlock(builder);
  if (call.is({"s.barrier.signal", "s.barrier.wait"})) {
    // The block's own barrier is -1. Signalling late does no harm.
    const auto *barrier = dyn_cast<ConstantInt>(call.x[0]);
    if (!barrier || !barrier->isMinusOne()) return nullptr;
    return call.name == "s.barrier.wait" ? syncBlock(builder) : noResult(builder);
  }
  if (call.name == "s.cluster.barrier") return callCollective(builder, "gridkiln_sync_cluster", builder.getVoidTy());
  if (call.name == "endpgm") return exitThread(builder);
  if (call.name == "s.memtime") return callLibrary(builder, "gridkiln_clock", call.type, {});
  if (call.is({"is.shared", "is.private"})) return isInSpace(builder, call.name.drop_front(3), call.x[0]);
  if (call.name == "addrspacecast.nonnull") return call.x[0];
  const bool isHint = call.is({"s.sleep", "s.sleep.var", "s.nop", "s.setprio", "s.waitcnt", "sched.barrier",
                               "sched.group.barrier", "iglp.opt", "s.prefetch.data", "flat.prefetch", "global.prefetch",
                               "s.incperflevel", "s.decperflevel"}) ||
                      call.name.starts_with("s.wait.");
  if (isHint) return noResult(builder);
  if (call.name.starts_with("s.dcache.") || call.name.starts_with("buffer.wbinvl1"))
    return builder.CreateFence(AtomicOrdering::AcquireRelease);
  return nullptr;
}

Value *raise(IRBuilderBase &builder, CallInst &instruction) {
  const auto &callee = *cast<Function>(instruction.getCalledOperand());
  BuiltinCall call(builder, instruction, callee.isIntrinsic() ? intrinsicName(callee) : callee.getName());
  Value *value = nullptr;
  if (callee.isIntrinsic()) {
    for (const auto family : {raiseIndex, raiseControl, raiseWaveIntrinsic, raiseArithmeticIntrinsic})
      if (!value) value = family(call);
  } else {
    value = call.name.consume_front("__ocml_")   ? raiseOcml(call)
            : call.name.consume_front("__ockl_") ? raiseOckl(call)
                                                 : nullptr;
  }
  if (Value *result = call.result(value)) return result;
  return refuse(builder, instruction,
                callee.isIntrinsic() ? "the intrinsic '" + callee.getName() + "' needs an AMD GPU"
                                     : "the ROCm library function '" + callee.getName() +
                                           "' needs an AMD GPU, or is declared with the wrong type",
                "docs/dialects.md lists what other targets take of AMDGPU");
}

} // namespace

void raiseSteadyCounters(Module &module) {
  for (const char *name : {"llvm.readsteadycounter", "llvm.amdgcn.s.memrealtime"})
    if (Function *counter = module.getFunction(name))
      for (CallInst *call : callsOf(*counter)) {
        const bool isSlow = call->getFunction()->getFnAttribute("target-cpu").getValueAsString().starts_with("gfx90");
        IRBuilder<> builder(call);
        call->replaceAllUsesWith(builder.CreateUDiv(callLibrary(builder, "gridkiln_nanoseconds", call->getType(), {}),
                                                    builder.getInt64(isSlow ? 40 : 10)));
        call->eraseFromParent();
      }
}

void adoptAmdgpu(Module &module) {
  replaceOldHiddenArguments(module);
  // A front end may state the processor on its kernels alone.
  unsigned usual = 0;
  for (const Function &function : module) usual = std::max(usual, statedWaveSize(function));
  if (usual == 0) usual = impliedWaveSize(module);
  for (Function &function : module)
    if (const unsigned lanes = statedWaveSize(function); !function.isDeclaration())
      function.addFnAttr(waveAttribute, Twine(lanes != 0 ? lanes : usual).str());
  replaceReadsOfExec(module);
}

unsigned takeWaveSize(Compilation &compilation) {
  Module &module = *compilation.module;
  unsigned size = 0;
  for (Function &callee : make_filter_range(module, dependsOnWaveSize))
    for (const CallInst *call : callsOf(callee)) {
      const Function &caller = *call->getFunction();
      const unsigned lanes = caller.hasFnAttribute(waveAttribute) ? caller.getFnAttributeAsParsedInteger(waveAttribute)
                                                                  : impliedWaveSize(module);
      if (lanes != 0 && size != 0 && lanes != size)
        compilation.diagnostics.error(*call, "the job mixes code for waves of 32 and of 64 lanes");
      else if (lanes != 0)
        size = lanes;
    }
  for (Function &function : module) function.removeFnAttr(waveAttribute);
  return size;
}

bool raiseRoundedOcml(Module &module) {
  const auto isRounded = [](const Function &function) {
    StringRef name = function.getName();
    return name.consume_front("__ocml_") && name.contains("_rt");
  };
  if (none_of(module, isRounded)) return false;
  raiseCalls(module, isRounded, raise);
  return true;
}

bool raiseAmdgpu(Compilation &compilation) {
  Module &module = *compilation.module;
  const auto belongs = [](const Function &function) {
    const StringRef name = function.getName();
    return name.starts_with("__ocml_") || name.starts_with("__ockl_") || !intrinsicName(function).empty();
  };
  if (none_of(module, belongs)) return false;
  // HIP's headers define it to print its own message; as a declaration it is a fault that every target reports.
  if (Function *failure = module.getFunction("__assert_fail");
      failure && module.getFunction("__ockl_fprintf_stderr_begin")) {
    failure->deleteBody();
    failure->setDoesNotReturn();
  }
  raisePrintfChains(module);
  raisePackets(module);
  raiseCalls(module, belongs, raise);
  return true;
}

} // namespace gridkiln::compiler
