// A target that the library has never heard of: it runs a kernel as one thread, in the calling process.
#include "compiler/codegen.h"
#include "compiler/driver.h"
#include "compiler/kernels.h"
#include "compiler/passes/lower_library_calls.h"
#include "compiler/passes/rewrite.h"
#include "expect_error.h"

#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <gmock/gmock.h>

namespace gridkiln {
namespace {

using compiler::Compilation;

llvm::Value *answerForOneThread(llvm::IRBuilderBase &builder, llvm::Instruction &instruction) {
  const llvm::StringRef name = compiler::undefinedCalleeName(instruction);
  if (name == "gridkiln_thread_index" || name == "gridkiln_block_index") return builder.getInt32(0);
  if (name == "gridkiln_block_size" || name == "gridkiln_grid_size") return builder.getInt32(1);
  return name == "gridkiln_sync_block" ? compiler::noResult(builder) : nullptr;
}

class OneThread final : public compiler::Target {
public:
  OneThread() {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    const llvm::Triple triple("x86_64-unknown-linux-gnu");
    std::string unused;
    targetMachine.reset(
        llvm::TargetRegistry::lookupTarget(triple, unused)->createTargetMachine(triple, "", "", {}, llvm::Reloc::PIC_));
  }

  llvm::TargetMachine &machine() override { return *targetMachine; }
  bool provides(llvm::StringRef) const override { return false; }
  void lower(Compilation &compilation) override {
    compiler::rewriteInstructions(*compilation.module, {answerForOneThread});
  }
  void linkLibraries(Compilation &) override {}
  void addPasses(Compilation &, ExtensionPoint, llvm::ModulePassManager &) override {}
  void legalize(Compilation &) override {}
  void validate(Compilation &) override {}
  void emit(Compilation &compilation) override {
    for (llvm::Function *kernel : compiler::kernelsOf(*compilation.module))
      kernel->setCallingConv(llvm::CallingConv::C);
    compilation.artifact.code = compiler::generateCode(compilation, *targetMachine, llvm::CodeGenFileType::ObjectFile);
  }

private:
  std::unique_ptr<llvm::TargetMachine> targetMachine;
};

Artifact compileForOneThread(const std::string &ir) {
  const compiler::TargetFamily family = {
      .names = [] { return std::vector<std::string>{"one_thread"}; },
      .create = [](const std::string &, const Options &) -> std::unique_ptr<compiler::Target> {
        return std::make_unique<OneThread>();
      }};
  const Job job = {.source = {"k.ll", ir}, .target = "one_thread", .options = {.format = Format::Object}};
  return compiler::runJob(job, family, nullptr, nullptr).artifact;
}

TEST(OutsideTarget, RunsAKernelWrittenForNvidia) {
  const Artifact artifact = compileForOneThread(R"(
    target triple = "nvptx64-nvidia-cuda"
    define ptx_kernel void @squares(ptr %out, i32 %count) {
    entry:
      %first = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %stride = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
      br label %loop
    loop:
      %i = phi i32 [ %first, %entry ], [ %next, %loop ]
      %square = mul i32 %i, %i
      %p = getelementptr i32, ptr %out, i32 %i
      store i32 %square, ptr %p
      %next = add i32 %i, %stride
      %more = icmp slt i32 %next, %count
      br i1 %more, label %loop, label %exit
    exit:
      ret void
    })");
  ASSERT_EQ(artifact.kernels.size(), 1U);

  const auto object = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({artifact.code, "k.o"}));
  llvm::SectionMemoryManager memory;
  llvm::RuntimeDyld loader(memory, memory);
  loader.loadObject(*object);
  loader.resolveRelocations();
  memory.finalizeMemory();
  std::vector<int> out(5);
  reinterpret_cast<void (*)(int *, int)>(loader.getSymbolLocalAddress(artifact.kernels[0].symbol))(out.data(), 5);
  EXPECT_THAT(out, testing::ElementsAre(0, 1, 4, 9, 16));
}

TEST(OutsideTarget, RefusesWhatItDoesNotDefine) {
  EXPECT_ERROR(Input, "k.ll:2", compileForOneThread(R"(define ptx_kernel void @k(ptr %out) {
      %ticks = call i64 @gridkiln_clock()
      store i64 %ticks, ptr %out
      ret void
    }
    declare i64 @gridkiln_clock())"));
}

} // namespace
} // namespace gridkiln
