#include "frontend/frontend_test.h"

#include <future>

namespace gridkiln {
namespace {

const std::string templates = R"(
  namespace space {
  template <class T, int N> __global__ void store(int *out) { *out = N * sizeof(T); }
  static __constant__ int hidden = 5;
  template <int N> __device__ int table[N] = {N};
  }
  __global__ void read(int *out) { *out = space::hidden; })";

TEST(Interface, LanguageFieldOverridesTheName) {
  EXPECT_EQ(valueOf({.source = {"", "__global__ void k(int *out) { *out = 3; }", Language::Cuda}}), 3);
  EXPECT_ERROR(Input, "kernel.cu:1:", compile({.source = {"kernel.cu", "__global__ void k() {}", Language::Llvm}}));
}

TEST(Interface, Defines) {
  EXPECT_EQ(valueOf(cudaJob("__global__ void k(int *out) { *out = TWICE(x) + ON + EMPTY sizeof TEXT; }",
                            {.defines = {"x=1", "x=10", "TWICE(a)=2*(a)", "ON", "EMPTY=", "TEXT=\"a=b\""}})),
            25);
  EXPECT_ERROR(Usage, "on one line", compile(cudaJob("", {.defines = {"A=1\n#error"}})));
  EXPECT_ERROR(Usage, "not 18", compile(cudaJob("", {.standard = 18})));
}

TEST(Interface, HeadersInMemory) {
  const CudaOptions options = {.headers = {{"lib/outer.h", "#include \"inner.h\"\n#include \"../top.h\""},
                                           {"lib/inner.h", "#pragma once\nconstexpr int inner = 4;"},
                                           {"top.h", "constexpr int top = sizeof __FILE__;"},
                                           {"empty.h", ""},
                                           {"cstdint", "constexpr int own = 100;"},
                                           {"wrong.h", "\nint x = ;"}}};
  EXPECT_EQ(
      valueOf(cudaJob("#include <lib/outer.h>\n#include \"lib/inner.h\"\n#include \"empty.h\"\n#include <cstdint>\n"
                      "__global__ void k(int *out) { *out = inner + own + (top > 0); }",
                      options)),
      105);
  try {
    compile(cudaJob("#include \"wrong.h\"", options));
    FAIL() << "it compiled";
  } catch (const Error &error) {
    EXPECT_EQ(error.diagnostics().front().location, (SourceLocation{"wrong.h", 2, 9}));
    EXPECT_EQ(error.diagnostics().front().sourceLine, "int x = ;");
    EXPECT_EQ(error.diagnostics().back().severity, Severity::Note);
  }
}

TEST(Interface, NameExpressions) {
  const Job job = cudaJob(templates, {.nameExpressions = {"space::store<double, 2>", "&space::store<char, 1 + 2>",
                                                          "&space::hidden", "&space::table<7>", "read"}});
  EXPECT_EQ(compile(job).loweredNames.at("space::store<double, 2>"), "_ZN5space5storeIdLi2EEEvPi");
  const Module module = compileAndLoad(Device("cpu"), job);
  EXPECT_EQ(valueOf(module.function("space::store<double, 2>")), 16);
  EXPECT_EQ(valueOf(module.function("&space::store<char, 1 + 2>")), 3);
  EXPECT_EQ(module.global("&space::table<7>").read<int>(), (std::vector{7, 0, 0, 0, 0, 0, 0}));
  module.global("&space::hidden").write(std::vector{6});
  EXPECT_EQ(valueOf(module.function("read")), 6);
  EXPECT_EQ(module.function("read").kernel().parameters.front().name, "out");
}

TEST(Interface, SourceIrSkipsTheFrontEnd) {
  Job job = cudaJob(templates, {.nameExpressions = {"space::store<short, 4>"}});
  job.target = "cpu";
  job.options.format = Format::SourceIr;
  const Artifact ir = compile(job);
  EXPECT_EQ(valueOf({.source = {"kernel.bc", ir.code}, .kernel = ir.loweredNames.at("space::store<short, 4>")}), 8);
  EXPECT_EQ(valueOf({.source = {"kernel.bc", ir.code}, .kernel = "read"}), 5);
}

TEST(Interface, TheSameJobGivesTheSameBytes) {
  Job job = cudaJob("#include <array>\n" + templates + "__global__ void when() { printf(__DATE__ __TIME__); }",
                    {.nameExpressions = {"space::store<int, 1>"}});
  job.options.debugInfo = DebugInfo::Lines;
  const Artifact first = compile(job);
  std::vector<std::future<Artifact>> others(4);
  for (auto &other : others) other = std::async(std::launch::async, [&] { return compile(job); });
  for (auto &other : others) EXPECT_EQ(other.get(), first);

  job.options.format = Format::Llvm;
  EXPECT_NE(compile(job).code.find("Jan  1 197000:00:00"), std::string::npos);
}

} // namespace
} // namespace gridkiln
