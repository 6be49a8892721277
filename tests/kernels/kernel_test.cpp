#include "kernel_test.h"

namespace gridkiln {

void PrintTo(const Device &device, std::ostream *out) { *out << device.properties().name; }

namespace {

const std::string files[] = {"algebra.cu", "grids.cu", "irregular.cu", "locks.cu", "primitives.cu"};

Job forSm90(const std::string &file, Format format) {
  return {.source = Source::fromFile("kernels/" + file), .target = "sm_90", .options = {.format = format}};
}

std::vector<std::pair<Device, Build>> allBuilds() {
  std::vector<std::pair<Device, Build>> builds = {{Device("cpu"), Build::AfterPtx}};
  for (const Device &device : Device::all())
    for (const Build build : {Build::Unoptimized, Build::Optimized, Build::Level3, Build::Specialized})
      builds.emplace_back(device, build);
  return builds;
}

std::string nameOf(const std::pair<Device, Build> &build) {
  constexpr const char *names[] = {"Unoptimized", "Optimized", "Level3", "Specialized", "AfterPtx"};
  std::string name = build.first.properties().id + names[static_cast<int>(build.second)];
  std::erase(name, ':');
  return name;
}

INSTANTIATE_TEST_SUITE_P(On, KernelTest, testing::ValuesIn(allBuilds()),
                         [](const auto &test) { return nameOf(test.param); });

/// Why there is no PTX to be had of code that calls the math library, or empty.
const std::string &missingToolkit() {
  static const std::string reason = []() -> std::string {
    try {
      compile({.source = {"k.cu", "__global__ void k(float *x) { *x = tanhf(*x); }"},
               .options = {.format = Format::Object}});
      return "";
    } catch (const Error &error) {
      if (error.kind() != ErrorKind::Unavailable) throw;
      return error.what();
    }
  }();
  return reason;
}

TEST(Kernels, AssembleForSm90) {
  if (!missingToolkit().empty()) GTEST_SKIP() << missingToolkit();
  std::size_t kernels = 0;
  for (const std::string &file : files)
    for (const Kernel &kernel : compile(forSm90(file, Format::Object)).kernels) {
      EXPECT_GT(kernel.resources.value().registers, 0) << kernel.name;
      ++kernels;
    }
  EXPECT_EQ(kernels, 40);
}

} // namespace

void KernelTest::SetUp() {
  if (GetParam().second == Build::AfterPtx && !missingToolkit().empty()) GTEST_SKIP() << missingToolkit();
  if (GetParam().second != Build::Specialized || !missingToolkit().empty()) return;
  assembler.emplace([](const CompileEvent &event) {
    const bool isVariant = event.job.options.bounds.exactBlock[0] != 0;
    if (isVariant) EXPECT_TRUE(event.reflection.code("obj", "sm_90").starts_with("\177ELF"));
  });
}

const Program &KernelTest::program(const std::string &file) {
  static auto &programs = *new std::map<std::string, Program>;
  const auto [device, build] = GetParam();
  const std::string key = nameOf(GetParam()) + file;
  if (const auto found = programs.find(key); found != programs.end()) return found->second;
  Job job = {.source = Source::fromFile("kernels/" + file)};
  if (build == Build::AfterPtx) job.source = {file + ".ll", compile(forSm90(file, Format::Llvm)).code};
  if (build == Build::AfterPtx || build == Build::Unoptimized) job.options.optimizationLevel = 0;
  if (build == Build::Level3) job.options.optimizationLevel = 3;
  return programs.try_emplace(key, device, std::move(job)).first->second;
}

Launcher KernelTest::kernel(const std::string &file, std::string_view name) {
  Launcher generic = program(file).kernel(name);
  if (GetParam().second != Build::Specialized) return generic;
  Specialization all = {.block = true, .alignment = true, .maxVariants = 2};
  for (const Parameter &parameter : generic.description().parameters)
    if (parameter.kind != ParameterKind::Pointer && parameter.type != "{ ptr, ptr }")
      all.values.emplace_back(parameter.name);
  return generic.specialize(all);
}

} // namespace gridkiln
