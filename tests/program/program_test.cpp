#include "program_test.h"

#include <numeric>
#include <thread>

namespace gridkiln {

void PrintTo(const Device &device, std::ostream *out) { *out << device.properties().name; }

namespace {

INSTANTIATE_TEST_SUITE_P(On, ProgramTest, testing::ValuesIn(Device::all()),
                         [](const auto &test) { return std::to_string(test.index); });

constexpr std::string_view library = R"(
  __global__ void scale(float *x, float a) { x[threadIdx.x] *= a; }
  extern "C" __global__ void one(int *out) { *out = 1; }
  namespace a { __global__ void pick(int *out) { *out = 2; } __global__ void only(int *out) { *out = 3; } }
  namespace b { __global__ void pick(int *out) { *out = 4; } }
  template <class T, int N> __global__ void fill(T *out) { *out = N; }
)";

TEST_P(ProgramTest, LaunchesAKernelFromAString) {
  const Buffer x = Buffer::from(device, std::vector{1.f, 2.f, 3.f});
  Program(device, "__global__ void twice(float *x) { x[threadIdx.x] *= 2; }").kernel()({.block = 3}, x);
  EXPECT_THAT(x.read<float>(), ElementsAre(2, 4, 6));
}

TEST_P(ProgramTest, LaunchesIrOnAStream) {
  const Launcher saxpy = Program(device, Source::fromFile("inputs/corpus/zig_saxpy_ptx.ll")).kernel("saxpy");
  const Buffer x = Buffer::from(device, std::vector{1.f, 2.f}), y = Buffer::from(device, std::vector{5.f, 6.f});
  const Stream stream(device);
  saxpy.launch(stream, {.block = 2}, 10.f, x, y, std::int64_t{2});
  EXPECT_THAT(y.read<float>(), ElementsAre(15, 26));
}

TEST_P(ProgramTest, FindsKernelsByEveryKindOfName) {
  const Program program(device, library);
  const Buffer out = zeros<int>(1);
  for (const auto &[name, value] : {std::pair("one", 1),
                                    {"a::pick", 2},
                                    {"only", 3},
                                    {"_ZN1b4pickEPi", 4},
                                    {"fill<int, 5>", 5},
                                    {"fill<int,2 * 3>", 6},
                                    {"&fill<unsigned, 7>", 7}}) {
    program.kernel(name)({}, out);
    EXPECT_THAT(out.read<int>(), ElementsAre(value)) << name;
  }
}

TEST_P(ProgramTest, ExplainsABadName) {
  const Program program(device, library);
  EXPECT_ERROR(Usage, "the kernels are scale, one, a::pick", program.kernel("scal"));
  EXPECT_ERROR(Usage, "more than one kernel is named 'pick'", program.kernel("pick"));
  EXPECT_ERROR(Usage, "name the kernel", program.kernel());
  EXPECT_ERROR(Input, "<name expression>", program.kernel("fill<nothing, 1>"));
  EXPECT_ERROR(Usage, "a template needs its arguments",
               Program(device, "template <int> __global__ void k() {}").kernel("k"));
}

TEST_P(ProgramTest, ChecksArguments) {
  const Launcher generic = Program(device, library).kernel("scale");
  const Buffer x = zeros<float>(1);
  for (const Launcher &scale : {generic, generic.specialize({.values = {"a"}, .block = true})}) {
    EXPECT_ERROR(Usage, "it takes 2 arguments", scale({}, x));
    EXPECT_ERROR(Usage, "parameter 1 'a' is float", scale({}, x, 2.0));
    EXPECT_ERROR(Usage, "parameter 1 'a' is float", scale({}, x, 2));
    EXPECT_ERROR(Usage, "is empty", scale({.block = 0}, x, 2.f));
    EXPECT_ERROR(Usage, "past the limit", scale({.block = {64, 64}}, x, 2.f));
  }
}

TEST_P(ProgramTest, CompilesOnceAndOnlyWhenAsked) {
  const JobCounts jobs;
  const Program program(device, library);
  EXPECT_EQ(jobs.frontEnd, 0);
  for (int round = 0; round < 3; ++round)
    for (const char *name : {"scale", "one", "fill<int, 1>"}) program.kernel(name);
  EXPECT_EQ(jobs.frontEnd, 2);
  EXPECT_EQ(jobs.backEnd, 2);
}

TEST_P(ProgramTest, TakesHeadersDefinesAndLibraries) {
  const Program program(
      device, {.source = {"k.cu", "#include \"sum.h\"\n__global__ void k(int *out, int n) { *out = sum(n, BASE); }"},
               .libraries = {{"sum.cu", "__device__ int sum(int a, int b) { return a + b; }"}},
               .cuda = {.defines = {"BASE=40"}, .headers = {{"sum.h", "__device__ int sum(int, int);"}}}});
  const Buffer out = zeros<int>(1);
  const Launcher kernel = program.kernel("k").specialize({.values = {"n"}});
  const JobCounts jobs;
  kernel({}, out, 2);
  EXPECT_THAT(out.read<int>(), ElementsAre(42));
  EXPECT_EQ(jobs.frontEnd, 0);
}

TEST_P(ProgramTest, PointsAtTheSourceLine) {
  EXPECT_ERROR(Input, "<source>:2:", Program(device, "\n__global__ void k() { missing(); }").kernel());
  EXPECT_ERROR(Input, "k.cu:3:",
               Program(device, Source{"k.cu", "__device__ void f();\n__global__ void k() {\n f(); }"}).kernel());
  const Launcher warned = Program(device, "#warning careful\n__global__ void k() {}").kernel();
  ASSERT_EQ(warned.warnings().size(), 1);
  EXPECT_EQ(warned.warnings()[0].location.line, 1);
}

constexpr std::string_view withVariables = R"(
  __constant__ int weights[2];
  namespace stats { __device__ int calls = 100; }
  template <int N> __global__ void weigh(int *out, int i) { *out = N * weights[i]; atomicAdd(&stats::calls, 1); }
)";

TEST_P(ProgramTest, SharesVariablesAmongTemplatesAndVariants) {
  const Program program(device, withVariables);
  const Buffer out = zeros<int>(1);
  const Launcher twice = program.kernel("weigh<2>"), thrice = program.kernel("weigh<3>").specialize({.values = {"i"}});
  for (const int base : {10, 20}) {
    program.global("weights").write(std::array{base, base + 1});
    twice({}, out, 0);
    EXPECT_THAT(out.read<int>(), ElementsAre(2 * base));
    thrice({}, out, 1);
    EXPECT_THAT(out.read<int>(), ElementsAre(3 * (base + 1)));
  }
  EXPECT_EQ(thrice.variantCount(), 1);
  EXPECT_THAT(program.global("stats::calls").read<int>(), ElementsAre(104));
}

TEST_P(ProgramTest, NeverSplitsAPrivateVariable) {
  Job job = {.source = {"k.cu", R"(static __device__ int total;
                                   template <int N> __global__ void add(int *out, int n) { *out = total += N * n; })"}};
  EXPECT_ERROR(Usage, "cannot share the variable 'total'", Program(device, job).kernel("add<1>"));
  job.cuda.nameExpressions = {"add<1>", "add<10>"};
  const Program program(device, job);
  const Buffer out = zeros<int>(1);
  const Launcher special = program.kernel("add<10>").specialize({.values = {"n"}});
  program.kernel("add<1>")({}, out, 1);
  special({}, out, 2);
  special({}, out, 3);
  EXPECT_THAT(out.read<int>(), ElementsAre(51));
  EXPECT_EQ(special.variantCount(), 0);
}

TEST_P(ProgramTest, SharesTheStaticVariablesThatTheJobNames) {
  const Program program(device, {.source = {"k.cu", R"(
    static __constant__ int fixed[] = {1, 2}, set = 0;
    static __device__ int total;
    template <int N> __global__ void add(int i) { total += N * set + fixed[i]; })"},
                                 .cuda = {.nameExpressions = {"&set", "&total"}}});
  program.global("&set").write(std::array{100});
  program.kernel("add<1>")({}, 0);
  program.kernel("add<2>").specialize({.values = {"i"}})({}, 1);
  EXPECT_THAT(program.global("total").read<int>(), ElementsAre(303));
}

TEST_P(ProgramTest, CompilesInTheBackground) {
  std::future<Launcher> good = Program(device, library).kernelAsync("fill<int, 9>");
  std::future<Launcher> bad = Program(device, "nonsense").kernelAsync();
  const Buffer out = zeros<int>(1);
  good.get()({}, out);
  EXPECT_THAT(out.read<int>(), ElementsAre(9));
  EXPECT_ERROR(Input, "nonsense", bad.get());
}

TEST_P(ProgramTest, ExitsWhileCompiling) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto queue = [&] {
    for (int n = 0; n < 1000; ++n) Program(device, library).kernelAsync("fill<int, " + std::to_string(n) + ">");
  };
  for (const int milliseconds : {0, 5, 30})
    EXPECT_EXIT(
        {
          std::thread(queue).join();
          std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
          std::exit(7);
        },
        testing::ExitedWithCode(7), "");
}

TEST_P(ProgramTest, IsSafeFromManyThreads) {
  const Program program(device, "__global__ void add(int *sum, int n) { atomicAdd(sum, n); }");
  const Buffer sum = zeros<int>(1);
  int jobs = 0;
  const CompileObserver observer([&](const CompileEvent &) { ++jobs; }, CompileObserver::Scope::Process);
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread &thread : threads)
      thread = std::jthread([&] {
        for (int n = 1; n <= 100; ++n)
          program.kernel("add").specialize({.values = {"n"}, .maxVariants = 3})({}, sum, n);
      });
  }
  EXPECT_THAT(sum.read<int>(), ElementsAre(4 * 5050));
  EXPECT_EQ(jobs, 2 + 3);
}

} // namespace
} // namespace gridkiln
