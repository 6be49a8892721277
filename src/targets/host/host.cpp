// Plain functions, as an object file for the system's linker.
#include "targets/host/host.h"

#include "compiler/passes/expand_conversions.h"
#include "compiler/passes/fold_reflect.h"
#include "compiler/passes/rewrite.h"
#include "compiler/plain_functions.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

#include <mutex>

using namespace llvm;
using namespace gridkiln::compiler;

namespace gridkiln::host {
namespace {

/// This processor's, in a fixed order.
const std::string &hostFeatures() {
  static const std::string features = [] {
    SmallVector<std::string> list;
    for (const auto &[name, present] : sys::getHostCPUFeatures()) list.push_back((present ? "+" : "-") + name.str());
    sort(list);
    return join(list, ",");
  }();
  return features;
}

std::unique_ptr<TargetMachine> createMachine(bool forThisProcessor, int level) {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
  });
  const Triple triple("x86_64-unknown-linux-gnu");
  TargetOptions options;
  options.UseInitArray = true;
  std::string unused;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, unused)
          ->createTargetMachine(triple, forThisProcessor ? sys::getHostCPUName() : "x86-64",
                                forThisProcessor ? hostFeatures() : "", options, Reloc::PIC_, CodeModel::Small,
                                level == 0 ? CodeGenOptLevel::None : CodeGenOptLevel::Default));
}

/// Whether the processor has the extension that names this intrinsic's group.
bool hasIntrinsic(const TargetMachine &machine, StringRef name) {
  if (!name.consume_front("llvm.x86.")) return false;
  const StringRef group = name.split('.').first;
  const StringRef feature = StringSwitch<StringRef>(group)
                                .Case("sse41", "sse4.1")
                                .Case("sse42", "sse4.2")
                                .Case("avx512", "avx512f")
                                .Case("aesni", "aes")
                                .Case("pclmulqdq", "pclmul")
                                .Case("rdrand", "rdrnd")
                                .Case("vcvtps2ph", "f16c")
                                .Case("bmi", name.starts_with("bmi.bextr") ? "bmi" : "bmi2")
                                .Cases({"addcarry", "subborrow", "rdtsc", "rdtscp"}, "sse2")
                                .Default(group);
  const MCSubtargetInfo &processor = *machine.getMCSubtargetInfo();
  return any_of(processor.getEnabledProcessorFeatures(),
                [&](const SubtargetFeatureKV &enabled) { return feature == enabled.Key; });
}

/// A math function under libdevice's name becomes the C library's, where that has it.
void useSystemMath(Module &module) {
  const TargetLibraryInfoImpl system(module.getTargetTriple());
  for (Function &function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    if (!function.isDeclaration() || !name.consume_front("__nv_")) continue;
    name.consume_front("fast_");
    if (LibFunc known{}; !system.getLibFunc(name, known)) continue;
    // CUDA's own `sinf` is a private function that calls this one.
    if (Function *own = module.getFunction(name); own && own->hasLocalLinkage()) own->setName("own." + name);
    function.replaceAllUsesWith(module.getOrInsertFunction(name, function.getFunctionType()).getCallee());
    function.eraseFromParent();
  }
}

class HostTarget final : public compiler::Target {
public:
  HostTarget(bool forThisProcessor, const Options &options)
      : targetMachine(createMachine(forThisProcessor, options.optimizationLevel)) {}

  TargetMachine &machine() override { return *targetMachine; }

  bool compilesFunctions() const override { return true; }

  bool provides(StringRef) const override { return false; }

  void lower(Compilation &compilation) override { foldReflect(compilation, 0); }

  void linkLibraries(Compilation &compilation) override { useSystemMath(*compilation.module); }

  /// Before the unroller, which would hide a loop's shape.
  void addPasses(Compilation &compilation, ExtensionPoint point, ModulePassManager &passes) override {
    if (point != ExtensionPoint::Scalar || compilation.options.optimizationLevel < 2) return;
    FunctionPassManager vectorize;
    vectorize.addPass(LoopVectorizePass());
    vectorize.addPass(InstCombinePass());
    vectorize.addPass(SimplifyCFGPass());
    vectorize.addPass(SLPVectorizerPass());
    passes.addPass(createModuleToFunctionPassAdaptor(std::move(vectorize)));
  }

  void legalize(Compilation &compilation) override { rewriteInstructions(*compilation.module, {expandConversion}); }

  void validate(Compilation &compilation) override {
    refuseDeviceFeatures(compilation, [&](StringRef name) { return hasIntrinsic(*targetMachine, name); });
  }

  void emit(Compilation &compilation) override { emitFunctions(compilation); }

private:
  std::unique_ptr<TargetMachine> targetMachine;
};

} // namespace

TargetFamily family() {
  return {.names = [] { return std::vector<std::string>{"host", "host_v1"}; },
          .create = [](const std::string &name, const Options &options) -> std::unique_ptr<compiler::Target> {
            return std::make_unique<HostTarget>(name == "host", options);
          },
          .environment = [] { return Environment{.facts = sys::getHostCPUName().str() + hostFeatures()}; }};
}

} // namespace gridkiln::host
