#include "targets/ptx/ptx.h"

#include "compiler/codegen.h"
#include "compiler/passes/fold_reflect.h"
#include "targets/ptx/assembler.h"
#include "targets/ptx/back_end_passes.h"
#include "targets/ptx/legalize.h"
#include "targets/ptx/libdevice.h"
#include "targets/ptx/libraries.h"
#include "targets/ptx/passes/approximate_doubles.h"
#include "targets/ptx/passes/bound_indices.h"
#include "targets/ptx/passes/kernel_parameters.h"
#include "targets/ptx/passes/lift_shared_declarations.h"
#include "targets/ptx/toolkit.h"
#include "targets/ptx/version.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

using namespace llvm;
using gridkiln::compiler::Compilation;

namespace gridkiln::ptx {
namespace {

std::unique_ptr<TargetMachine> createMachine(const Architecture &architecture, unsigned version, int level) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  const Triple triple("nvptx64-nvidia-cuda");
  std::string unused;
  TargetOptions options;
  // ptxas does not read a directory in `.file`.
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DisableDwarfDirectory;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, unused)
          ->createTargetMachine(triple, architecture.name, "+ptx" + std::to_string(version), options, std::nullopt,
                                std::nullopt, level == 0 ? CodeGenOptLevel::None : CodeGenOptLevel::Default));
}

class PtxTarget final : public compiler::Target {
public:
  PtxTarget(const Architecture &architecture, const Options &options)
      : architecture(architecture), version(basePtxVersion(architecture, options)),
        // Never shared between jobs: a machine numbers its calls, and the numbers appear in the code.
        targetMachine(createMachine(architecture, version, options.optimizationLevel)) {}

  TargetMachine &machine() override { return *targetMachine; }

  StringRef cudaArchitecture() const override { return architecture.name; }

  bool provides(StringRef symbol) const override { return ptx::provides(symbol); }

  void lower(Compilation &compilation) override {
    Module &module = *compilation.module;
    linkPrimitives(compilation);
    compiler::foldReflect(compilation, 10 * architecture.capability);
    markLibdevicePure(module);
    liftSharedDeclarations(module);
    if (compilation.options.optimizationLevel > 0) passAggregatesInMemory(module);
  }

  void linkLibraries(Compilation &compilation) override { ptx::linkLibraries(compilation, architecture); }

  void addPasses(Compilation &compilation, ExtensionPoint point, ModulePassManager &passes) override {
    FunctionPassManager onFunctions;
    if (compilation.options.optimizationLevel > 0) {
      if (point == ExtensionPoint::Simplify) onFunctions.addPass(BoundIndicesPass());
      if (point == ExtensionPoint::Cleanup) onFunctions.addPass(KernelParametersPass());
    }
    if (point == ExtensionPoint::Cleanup && compilation.options.fastMath) onFunctions.addPass(ApproximateDoublesPass());
    if (!onFunctions.isEmpty()) passes.addPass(createModuleToFunctionPassAdaptor(std::move(onFunctions)));
  }

  void legalize(Compilation &compilation) override { ptx::legalize(compilation, architecture); }

  void validate(Compilation &compilation) override { ptx::validate(compilation, architecture); }

  void emit(Compilation &compilation) override {
    if (const unsigned needed = choosePtxVersion(compilation, architecture); needed != version)
      targetMachine = createMachine(architecture, needed, compilation.options.optimizationLevel);
    prepareForBackEnd(*compilation.module, architecture);
    const SmallVector<StringRef> skipped = passesToSkip(*compilation.module);
    compilation.artifact.code =
        compilation.options.llc.empty()
            ? compiler::generateCode(compilation, *targetMachine, CodeGenFileType::AssemblyFile, skipped)
            : compiler::generateCodeWithLlc(compilation, *targetMachine, CodeGenFileType::AssemblyFile,
                                            {"-disable-machine-sink", "-disable-lsr", "-asm-verbose=false"});
    if (compilation.options.format == Format::Object && !compilation.diagnostics.hasErrors())
      assemble(compilation, architecture);
  }

private:
  const Architecture &architecture;
  const unsigned version;
  std::unique_ptr<TargetMachine> targetMachine;
};

} // namespace

compiler::TargetFamily family() {
  return {.names =
              [] {
                std::vector<std::string> names;
                for (const Architecture &architecture : architectures()) names.emplace_back(architecture.name);
                return names;
              },
          .create = [](const std::string &name, const Options &options) -> std::unique_ptr<compiler::Target> {
            return std::make_unique<PtxTarget>(*std::ranges::find(architectures(), name, &Architecture::name), options);
          },
          .environment = [] { return compiler::Environment{.files = toolkitFiles()}; },
          .variants =
              [](const std::string &name) {
                return std::vector<compiler::Variant>{{name, Format::Assembly}, {name, Format::Object}};
              }};
}

} // namespace gridkiln::ptx
